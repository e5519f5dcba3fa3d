// What differs in a browser with a real window, where only one tab is in front.
import { crc32, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { until } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { HAS_XVFB, startHeaded } from '../testkit/headed.mjs';
import { connectMcp } from '../testkit/mcp.mjs';

describe.runIf(HAS_XVFB)('headed', () => {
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

  test('a tab in the background is saved as a PDF', async () => {
    const tabId = await rig.open('Invoice', { active: false });
    expect(await rig.tool('page_save_pdf', { tabId })).toMatch(/^Saved \d{4,} bytes/);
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

  test('reading leaves the debugger off, and it lets go once the client that acted has gone', async () => {
    // A background tab counts as visible only while the debugger emulates focus.
    const html = `<button>Press</button><p id=state></p>
      <script>(document.onvisibilitychange = () => state.append(document.hidden ? 'off ' : 'on '))()</script>`;
    // A tab that a command opens itself is captured from the start.
    await rig.show(`<a href="${rig.serve(html)}">Open</a>`);
    const tabId = Number((await rig.click('Open', { button: 'middle' })).match(/Opened tab (\d+)/)[1]);
    const states = () => rig.snapshot({ tabId, selector: '#state' });
    await states();
    expect(await states()).toBe('off');
    const client = await connectMcp(rig.sideclaw);
    await client.tool('page_click', { tabId, selector: 'button' });
    expect(await states()).toMatch(/on$/);
    await client.close();
    await expect.poll(states, { interval: 500 }).toMatch(/on off$/);
  });

  test('a dialog that no action opened gives an error in time, and navigating gets past it', async () => {
    const tabId = await rig.open('<body onload="setTimeout(() => { navigator.sendBeacon(`/alerting`); alert(1) })">');
    await until('the alert', () => rig.site.requests.some(request => request.path === '/alerting'));
    await expect(rig.snapshot({ tabId })).rejects.toThrow('held up by its alert dialog');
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
