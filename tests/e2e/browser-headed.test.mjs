// A browser with a real window, under Xvfb. Playwright stays out of it, since it makes every tab
// believe that it is in front.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { crc32, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { CHROMIUM, registerHost, until } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { EXTENSION } from '../testkit/sideclaw.mjs';

function launch(sideclaw, command, args, options) {
  const child = spawn(command, args, { stdio: 'ignore', ...options });
  const exited = once(child, 'exit');
  sideclaw.own({ close: () => child.kill() && exited });
  return child;
}

/** Like a password manager, it puts a frame of its own into pages, here on intruded.test. */
function writeIntruder(folder) {
  const manifest = {
    manifest_version: 3,
    name: 'Intruder',
    version: '1',
    content_scripts: [{ matches: ['http://intruded.test/*'], js: ['add.js'], run_at: 'document_end' }],
    web_accessible_resources: [{ resources: ['frame.html'], matches: ['<all_urls>'] }],
  };
  const add = `document.body.append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('frame.html') }))`;
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'manifest.json'), JSON.stringify(manifest));
  fs.writeFileSync(path.join(folder, 'add.js'), add);
  fs.writeFileSync(path.join(folder, 'frame.html'), 'Vault');
  return folder;
}

async function startHeaded(sideclaw) {
  const screen = ['-displayfd', '1', '-screen', '0', '1280x800x24', '-nolisten', 'tcp'];
  const [display] = await once(
    launch(sideclaw, 'Xvfb', screen, { stdio: ['ignore', 'pipe', 'ignore'] }).stdout,
    'data',
  );
  const profile = path.join(sideclaw.scratch, 'profile');
  fs.mkdirSync(profile);
  registerHost(profile);
  const args = [
    `--user-data-dir=${profile}`,
    `--load-extension=${EXTENSION},${writeIntruder(path.join(sideclaw.scratch, 'intruder'))}`,
    '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ...'--no-sandbox --no-first-run --disable-gpu --password-store=basic --ozone-platform=x11 about:blank'.split(' '),
  ];
  launch(sideclaw, CHROMIUM, args, { env: { ...sideclaw.env, DISPLAY: `:${String(display).trim()}` } });
  await until('the browser to connect', async () => (await sideclaw.json(['status'])).browsers.length);
}

describe.runIf(!spawnSync('Xvfb', ['-help']).error)('headed', () => {
  const rig = useBrowserRig(startHeaded);
  const activeTab = async () => Number((await rig.tool('tabs_list')).match(/Tab (\d+).*\(active\)/)[1]);
  const png = async args =>
    Buffer.from((await rig.content('page_screenshot', { format: 'png', ...args }))[0].base64, 'base64');

  /** Under every PNG filter, the first pixel is stored as it is. */
  async function colorOf(tabId) {
    const image = await png({ tabId, clip: { x: 300, y: 200, width: 1, height: 1 } });
    const data = [...image.toString('latin1').matchAll(/IDAT/g)].map(({ index }) =>
      image.subarray(index + 4, index + 4 + image.readUInt32BE(index - 4)),
    );
    return [...inflateSync(Buffer.concat(data)).subarray(1, 4)];
  }

  test('a screenshot shows the tab asked for, in front or behind', async () => {
    await rig.show('<body bgcolor=red>');
    const blue = await rig.open('<body bgcolor=blue>');
    for (let round = 0; round < 4; round++) {
      expect(await colorOf(rig.tabId)).toEqual([255, 0, 0]);
      expect(await colorOf(blue)).toEqual([0, 0, 255]);
    }
    expect(await rig.on('page_screenshot', { maxEdge: 200 })).toMatch(
      /^200x\d+ pixels\. CSS point = \(0, 0\) \+ pixel/,
    );
    expect(await activeTab()).toBe(blue);
  });

  test('a screenshot hides a card number, but not other fields', async () => {
    const picture = async (name, value) => {
      await rig.show(`<input name=${name} value=${value} style="font:20px monospace">`);
      return crc32(await png({ tabId: rig.tabId, clip: { x: 0, y: 0, width: 300, height: 60 } }));
    };
    expect(await picture('cardNumber', 1111)).toBe(await picture('cardNumber', 2222));
    expect(await picture('city', 1111)).not.toBe(await picture('city', 2222));
  });

  test('clicks and keys land in a background tab and its frames, which stays behind', async () => {
    const front = await rig.open('Front');
    const form = rig.serve('<input aria-label=Inner><input type=checkbox aria-label=Framed>', 'other.test');
    await rig.show(`<button onclick="count.value = +count.value + event.isTrusted">Add</button>
      <input id=count aria-label=Count value=0><input aria-label=Outer><iframe src="${form}" style="margin-top:2000px"></iframe>`);
    // Each of these clicks has to scroll the other control out of view.
    for (let round = 0; round < 9; round++) for (const name of ['Add', 'Framed']) await rig.click(name);
    await rig.type('Inner', 'one');
    await rig.type('Outer', 'two');
    expect((await rig.snapshot()).split('\n')).toEqual([
      '[e] button "Add"',
      '[e] textbox "Count" value="9"',
      '[e] textbox "Outer" value="two"',
      '[e] textbox "Inner" value="one"',
      '[e] checkbox "Framed" checked',
    ]);
    expect(await activeTab()).toBe(front);
  });

  test('reading leaves the debugger off, and it lets go after an action', async () => {
    // A background tab counts as visible only while the debugger emulates focus.
    const html = `<button>Press</button><p id=state></p>
      <script>(document.onvisibilitychange = () => state.append(document.hidden ? 'off ' : 'on '))()</script>`;
    const tabId = await rig.open(html, { active: false });
    const states = () => rig.snapshot({ tabId, selector: '#state' });
    await states();
    expect(await states()).toBe('off');
    await rig.tool('page_click', { tabId, selector: 'button' });
    expect(await states()).toMatch(/on$/);
    await expect.poll(states, { interval: 500 }).toMatch(/on off$/);
  });

  test('a dialog that no action opened gives an error in time, and navigating gets past it', async () => {
    const tabId = await rig.open('<body onload="setTimeout(() => { navigator.sendBeacon(`/alerting`); alert(1) })">');
    await until('the alert', () => rig.site.requests.some(request => request.path === '/alerting'));
    await expect(rig.snapshot({ tabId })).rejects.toThrow('a JavaScript dialog may be open');
    await rig.tool('page_navigate', { tabId, url: rig.serve('Free') });
    expect(await rig.snapshot({ tabId })).toBe('Free');
  });

  test("beside another extension's frame, synthetic events take over", async () => {
    rig.site.routes['/search'] = 'Found';
    await rig.show(
      '<form action=/search><input name=q aria-label=Query><input type=checkbox name=all aria-label=All></form>',
      'intruded.test',
    );
    expect(await rig.click('All')).toMatch(
      /It is now checked\.\nSynthetic events were used.*another extension's frame/,
    );
    expect(await rig.type('Query', 'owls', { submit: true })).toContain('/search?q=owls&all=on');
  });
});
