import { expect, onTestFinished, test } from 'vitest';
import { startBrowser } from '../testkit/browser.mjs';
import { openPanel, send } from '../testkit/panel.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';
import { startSite } from '../testkit/site.mjs';
import { SMALL_MODEL, useSmallModel } from '../testkit/small-model.mjs';

const FILLER = '<p>Boats leave the harbour every morning and come back with the tide.</p>'.repeat(300);
const PAGE = `<title>Gull Point</title><h1>Gull Point</h1>${FILLER}<p>The lighthouse was built in 1873.</p>${FILLER}`;

test('with no key, the real panel answers from the middle of a long page', { timeout: 900_000 }, async () => {
  const sideclaw = new Sideclaw();
  onTestFinished(() => sideclaw.close());
  await useSmallModel(sideclaw);
  const site = sideclaw.own(await startSite({ '/': PAGE }));
  const context = await startBrowser(sideclaw);
  await context.pages()[0].goto(site.origin);
  const panel = await openPanel(context);

  await panel
    .getByRole('button', { name: /Run on this computer/ })
    .filter({ hasText: SMALL_MODEL })
    .click();
  await panel.getByRole('button', { name: 'Remove Gull Point' }).waitFor();
  await send(panel, 'When was the lighthouse built?');
  await expect.poll(() => panel.getByRole('main').innerText(), { timeout: 120_000 }).toContain('1873');
});
