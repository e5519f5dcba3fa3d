// Tabs, navigation, profiles, and what the gate is told.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { EXTENSION_ORIGIN, startBrowser, until } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { calling, latch, resultsIn, story, uidOf } from '../testkit/chat.mjs';
import { startFakeModel } from '../testkit/fake-model.mjs';
import { Sideclaw } from '../testkit/sideclaw.mjs';

const rig = useBrowserRig();
let model;
beforeAll(async () => {
  model = rig.sideclaw.own(await startFakeModel());
  await rig.sideclaw.useModel(model);
});
beforeEach(() => model.reset());

const results = () => resultsIn(model.requests.at(-1));

async function ask(...steps) {
  model.script(...steps, { text: 'Done.' });
  await rig.sideclaw.run(['ask', '--mode', 'auto', 'Go']);
  return results();
}

const browsers = async () => (await rig.sideclaw.json(['status'])).browsers;

test('tabs_create returns once the page has loaded, and tabs_list shows the tab', async () => {
  rig.site.routes['/slow.js'] = (_, response) => setTimeout(() => response.end('document.title = "Ready"'), 300);
  const url = rig.serve('<script async src=/slow.js></script>');
  const created = await rig.tool('tabs_create', { url, active: false });
  expect(created.replace(/\d+/, 'N')).toBe(`Tab N: "Ready" ${url}`);
  expect((await rig.tool('tabs_list')).split('\n')).toContain(created);
  expect(await rig.on('page_navigate', { url: `${url}#a` })).toContain(`${url}#a`);
  for (const hash of ['#b', '#b', '']) expect(await rig.on('page_navigate', { url: url + hash })).toContain(url + hash);
});

test.each(['data:text/html,hello', 'javascript:alert(1)', 'file:///', 'chrome://version'])(
  '%s is refused',
  async url => {
    for (const tool of ['page_navigate', 'tabs_create']) {
      await expect(rig.tool(tool, { url })).rejects.toThrow(
        `A tab may not be sent to a ${url.split(':')[0]}: address.`,
      );
    }
  },
);

test('a page that fails or never loads is an error, and the tab can go on', async () => {
  rig.site.routes['/silent'] = () => {};
  rig.site.routes['/broken'] = request => request.socket.destroy();
  const go = path =>
    rig.on('page_navigate', { url: rig.site.origin + path, timeoutMs: path === '/silent' ? 300 : 30_000 });
  await expect(go('/silent')).rejects.toThrow('did not start to load in time');
  await expect(go('/broken')).rejects.toThrow('The page did not load (net::ERR_EMPTY_RESPONSE).');
  await expect(rig.snapshot()).rejects.toThrow('The tab shows an error');
  await rig.show('Back');
  expect(await rig.snapshot()).toBe('Back');
});

test('a restricted page, an unknown parameter and a missing browser each say what to do', async () => {
  const page = await rig.show('');
  await page.goto('chrome://version');
  await expect(rig.snapshot()).rejects.toThrow(/read or act on chrome:\/\/version\/\. Go to a website/);
  await expect(rig.on('page_click', { ref: 'e1' })).rejects.toThrow('unknown field `ref`');
  const alone = rig.sideclaw.own(new Sideclaw());
  await expect(alone.tool('page_snapshot')).rejects.toThrow(/No browser is connected\.\s+Start a browser/);
});

test('the gate hears of a frame, a form, a link and a redirect that lead to another site', async () => {
  const elsewhere = `http://localhost:${rig.site.port}`;
  rig.site.routes['/bounce'] = (_, response) => response.writeHead(302, { location: rig.serve('', 'localhost') }).end();
  await rig.show(`<form action="${elsewhere}/leak"><input name=q><button>Send</button></form><a href="${elsewhere}/leak">Out</a>
    <iframe src="${rig.serve('<input id=framed>', 'localhost')}"></iframe>`);
  const outcomes = await ask(
    calling('page_type', { selector: 'input', text: 'fine' }),
    calling('page_type', { selector: 'input', text: 'leak', submit: true }),
    calling('page_click', { selector: 'button' }),
    calling('page_click', { selector: 'a' }),
    calling('page_type', { selector: '#framed', text: 'leak' }),
    calling('page_navigate', { url: `${rig.site.origin}/bounce` }),
  );
  expect(outcomes[0]).toContain('Typed into');
  for (const outcome of outcomes.slice(1)) expect(outcome).toContain(`localhost:${rig.site.port}`);
  expect(outcomes.slice(1).join()).not.toMatch(/Typed into|Clicked|Tab \d/);
  expect(rig.site.requests.filter(({ path }) => path === '/leak')).toEqual([]);
});

test.each([
  ['is relabelled', page => page.locator('button').evaluate(button => button.append(' all')), 'has become button'],
  ['posts elsewhere', page => page.evaluate(() => (document.forms[0].action = '//other.test/sent')), 'another address'],
  ['is on another site', page => page.goto(page.url().replace('127.0.0.1', 'localhost')), 'left or reloaded'],
])('an approved click is refused if its button now %s', async (_, change, cause) => {
  const page = await rig.show('<form action=/sent><button>Send</button></form>');
  model.script(calling('page_click', { selector: 'button' }), { text: 'Done.' });
  const { chat } = await rig.client.send(null, 'Go', { page: null, mode: 'ask' });
  const { approval } = await rig.client.take(
    ({ event }) => event?.chat === chat && event.event.approval && event.event,
  );
  expect(approval.target).toBe('Send');
  await change(page);
  await rig.client.call('chat.answer', { chat, approval: approval.id, answer: 'once' });
  await expect.poll(results).toEqual([expect.stringContaining(cause)]);
  expect(rig.site.requests.filter(({ path }) => path === '/sent')).toEqual([]);
});

test('a chat keeps to its tab, and says so when that is closed', async () => {
  await rig.show('Front');
  const url = rig.serve('Behind');
  const outcomes = await ask(calling('tabs_create', { url, active: false }), calling('page_snapshot'), async () => {
    await rig.context
      .pages()
      .find(page => page.url() === url)
      .close();
    return calling('page_snapshot');
  });
  expect(outcomes[1]).toContain('Behind');
  expect(outcomes[2]).toMatch(/Tab \d+ is closed\./);
});

test('a killed service worker loses no uid; a read is repeated and an action is not', async () => {
  // The page blocks on these requests, so that a call is surely under way when the worker dies.
  const page = await rig.show(`<input type=checkbox aria-label=Box><button onclick="block()">Hang</button>
    <script>function block() { const request = new XMLHttpRequest(); request.open('GET', '/hang', false); request.send() }</script>`);
  const devtools = await rig.context.newCDPSession(page);
  await devtools.send('ServiceWorker.enable');
  const blocked = () => new Promise(resolve => (rig.site.routes['/hang'] = (_, response) => resolve(response)));
  const called = count =>
    until(
      'the call',
      async () => (await story(rig.sideclaw, 'killed')).filter(line => line.startsWith('call')).length === count,
    );
  async function restartWorker(whileDead) {
    await devtools.send('ServiceWorker.stopAllWorkers');
    await until('the browser to leave', async () => (await browsers()).length === 0);
    await whileDead();
    // In real use an alarm does this, within 30 seconds.
    await devtools.send('ServiceWorker.startWorker', { scopeURL: `${EXTENSION_ORIGIN}/` });
    await until('the browser to return', async () => (await browsers()).length === 1);
  }

  const [duringRead, beforeClick] = [latch(), latch()];
  model.script(
    { ...calling('page_snapshot'), hold: duringRead },
    request => ({ ...calling('page_click', { uid: uidOf(request, 'Box') }), hold: beforeClick }),
    request => calling('page_click', { uid: uidOf(request, 'Hang') }),
    { text: 'Done.' },
  );
  const run = rig.sideclaw.run(['ask', '--chat', 'killed', '--mode', 'auto', 'Go']);
  const [reading] = await Promise.all([blocked(), page.evaluate(() => void setTimeout(block))]);
  duringRead.release();
  await called(1);
  await restartWorker(() => reading.end());
  await until('the snapshot', () => model.requests.length === 2);
  const clicking = blocked();
  await restartWorker(() => Promise.all([beforeClick.release(), called(2)]));
  const response = await clicking;
  await restartWorker(() => response.end());
  await run;

  expect(results()).toEqual([
    expect.stringContaining('checkbox "Box"'),
    expect.stringContaining('It is now checked.'),
    expect.stringContaining('may or may not have happened'),
  ]);
  expect(rig.site.requests.filter(({ path }) => path === '/hang')).toHaveLength(2);
});

test('with two profiles, a call must name one, and a chat takes the one used last', async () => {
  const [{ profile: first }] = await browsers();
  await startBrowser(rig.sideclaw);
  const { profile } = (await browsers()).find(({ profile }) => profile !== first);
  const choices = `Set \`profile\` to one of: "${first}" (Chromium), "${profile}" (Chromium).`;
  await expect(rig.sideclaw.tool('tabs_list')).rejects.toThrow(choices);
  await expect(rig.sideclaw.tool('tabs_list', { profile: 'other' })).rejects.toThrow(choices);
  await rig.sideclaw.tool('tabs_create', { url: rig.serve('Second'), profile });
  expect(await ask(calling('page_snapshot'))).toEqual([expect.stringContaining('Second')]);
});
