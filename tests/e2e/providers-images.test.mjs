// A real screenshot, through each adapter.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBrowser } from '../testkit/browser.mjs';
import { APIS, startFakeModel } from '../testkit/fake-model.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';
import { startSite } from '../testkit/site.mjs';

let sideclaw;
beforeAll(async () => {
  sideclaw = new Sideclaw();
  const site = sideclaw.own(await startSite({ '/': '<h1>Hello</h1>' }));
  const page = await (await startBrowser(sideclaw)).newPage();
  await page.goto(site.origin);
});
afterAll(() => sideclaw.close());

test.each(APIS)('%s shows the model an image that a tool returned beside other results', async api => {
  const model = sideclaw.own(await startFakeModel({ api }));
  await sideclaw.useModel(model);
  model.script({ calls: [{ name: 'page_screenshot' }, { name: 'file_list' }] }, { text: 'A heading.' });
  expect(await sideclaw.run(['ask', 'Look'])).toBe('A heading.\n');
  const images = model.requests[1].messages.flatMap(message => message.images ?? []);
  expect(images).toEqual([{ mediaType: expect.any(String), base64: expect.stringMatching(/^(\/9j\/|iVBOR)/) }]);
});

test.each(APIS)('%s goes on without an image that the model refuses, and says so', async api => {
  const model = sideclaw.own(await startFakeModel({ api }));
  await sideclaw.useModel(model);
  const refusal = { status: 400, message: 'This model does not support image input.' };
  model.script(
    { calls: [{ name: 'page_screenshot' }] },
    refusal,
    { calls: [{ name: 'file_list' }] },
    { text: 'Done.' },
  );
  const { stdout, stderr } = await sideclaw.try(['ask', 'Look']);
  expect(stdout).toBe('Done.\n');
  expect(stderr).toContain("fake-model refused this chat's images");
  expect(model.requests.map(({ messages }) => messages.some(message => message.images))).toEqual([
    false,
    true,
    false,
    false,
  ]);
});
