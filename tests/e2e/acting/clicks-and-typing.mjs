// Clicking and typing.
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';

function middleOfRed(base64) {
  const { data, width } = PNG.sync.read(Buffer.from(base64, 'base64'));
  const red = [];
  for (let at = 0; at < data.length; at += 4) if (data[at] > 200 && data[at + 1] < 80) red.push(at / 4);
  const mean = values => values.reduce((sum, value) => sum + value) / values.length + 0.5;
  return { x: mean(red.map(at => at % width)), y: mean(red.map(at => Math.floor(at / width))) };
}

export function clicksAndTyping(rig) {
  const lastRequest = path => rig.site.requests.findLast(request => request.path === path);

  test('a link below the fold is scrolled to and followed', async () => {
    const url = rig.serve('Arrived');
    await rig.show(`<div style="height:3000px"></div><a href="${url}">Far</a>`);
    expect(await rig.click('Far')).toBe(`Clicked link "Far".\nNow at "Test" ${url}`);
  });

  test('a click is trusted, and reports what changed', async () => {
    await rig.show(`<label><input type=checkbox onclick="return event.isTrusted">Agree</label>
    <button onclick="box.showModal()">Open</button><dialog id=box>Sure? <button>Yes</button></dialog>`);
    expect(await rig.click('Agree')).toBe('Clicked checkbox "Agree".\nIt is now checked.');
    expect(await rig.click('Open')).toBe(
      'Clicked button "Open".\nAppeared: dialog#box "Sure? Yes"\nThe focus is on button "Yes".',
    );
  });

  test('a new tab is reported', async () => {
    const url = rig.serve('New');
    await rig.show(`<a href="${url}" target=_blank>Out</a>`);
    const result = await rig.click('Out');
    expect(result.replace(/tab \d+/, 'tab N')).toBe(`Clicked link "Out".\nOpened tab N: "Test" ${url}`);
    await rig.tool('tabs_close', { tabId: Number(result.match(/tab (\d+)/)[1]) });
  });

  test('a covered button fails, and names the cover', async () => {
    await rig.show(`<button onclick="this.after('Bought')">Buy</button><button onclick="consent.hidden = false">Cover</button>
    <div id=consent hidden style="position:fixed;inset:0">Cookies</div>`);
    const uid = await rig.uid('Buy');
    await rig.click('Cover');
    await expect(rig.on('page_click', { uid })).rejects.toThrow('The button "Buy" is covered by div#consent "Cookies"');
    expect(await rig.snapshot()).not.toContain('Bought');
  });

  test('a cover that appears under the pointer does not get the click', async () => {
    await rig.show(`<button onpointerover="trap.hidden = false" style="margin:200px">Safe</button>
    <div id=trap hidden style="position:fixed;inset:0" onclick="this.after('Trapped')"></div>`);
    await expect(rig.click('Safe', { timeoutMs: 100 })).rejects.toThrow('is covered by div#trap');
    expect(await rig.snapshot()).not.toContain('Trapped');
  });

  test('a click waits until its target is enabled and still', async () => {
    await rig.show(`<button id=b disabled onclick="this.after('At ' + Math.round(getBoundingClientRect().left))"
    style="position:absolute;top:99px;left:0">Late</button>
    <button onclick="b.disabled = false; b.animate({ left: ['0px', '400px'] }, { duration: 600, fill: 'forwards' })">Go</button>`);
    await expect(rig.click('Late', { timeoutMs: 0 })).rejects.toThrow('The button "Late" is disabled');
    await rig.click('Go');
    await rig.click('Late');
    expect(await rig.snapshot()).toContain('At 400');
  });

  test('a stale uid is an error that names the cause', async () => {
    const html = `<button id=a>Keep</button><button id=b>Gone</button>
    <button onclick="a.textContent = 'Delete'; b.remove()">Change</button>`;
    await rig.show(html);
    const [keep, gone] = [await rig.uid('Keep'), await rig.uid('Gone')];
    await rig.click('Change');
    await expect(rig.on('page_click', { uid: keep })).rejects.toThrow('The button "Keep" has become button "Delete"');
    await expect(rig.on('page_click', { uid: gone })).rejects.toThrow('The button "Gone" is no longer on the page');
    await rig.show(html);
    await expect(rig.on('page_click', { uid: keep })).rejects.toThrow('The page has been left or reloaded');
    await rig.snapshot();
    await expect(rig.on('page_click', { uid: keep })).rejects.toThrow(
      'is not from a snapshot of the page that is open',
    );
  });

  test('a form receives exactly what was typed', async () => {
    rig.site.routes['/order'] = '<title>Thanks</title>';
    await rig.show(`<form method=post action=/order><input name=action aria-label=Name value=old>
    <input name=mail aria-label=Mail type=email value=ann><input name=wipe aria-label=Wipe value=old>
    <textarea name=note aria-label=Note></textarea><input name=day aria-label=Day type=date>
    <select name=size aria-label=Size><option>S<option value=l>Large</select>
    <input name=a aria-label=A><input name=b aria-label=B><button>Send</button></form>`);
    expect(await rig.type('Name', 'Zoë 😀 "Q" & co.')).toBe('Typed into textbox "Name".');
    await rig.type('Mail', '@a.test', { clear: false });
    await rig.type('Wipe', '');
    await rig.type('Note', 'one\n\ntwo');
    await rig.type('Day', '2030-01-02');
    await rig.type('Size', 'large');
    expect(await rig.type('A', '1\t2', { submit: true })).toBe(
      `Typed into textbox "A". Then into textbox "B".\nNow at "Thanks" ${rig.site.origin}/order`,
    );
    expect(Object.fromEntries(new URLSearchParams(lastRequest('/order').body))).toEqual({
      action: 'Zoë 😀 "Q" & co.',
      mail: 'ann@a.test',
      wipe: '',
      note: 'one\r\n\r\ntwo',
      day: '2030-01-02',
      size: 'l',
      a: '1',
      b: '2',
    });
  });

  test('an editor, a row of code boxes and an autocompleting field hold what was typed', async () => {
    await rig.show(`<div id=editor contenteditable aria-label=Editor><p>Old <b>words</b></p></div>
    <p id=boxes oninput="event.target.nextSibling?.focus()"><input aria-label=Digit maxlength=1><input maxlength=1></p>
    <input id=city aria-label=City oninput="if (event.data && value == 'Par') { value = 'Paris'; setSelectionRange(3, 5) }">`);
    await rig.type('Editor', 'New words');
    expect(await rig.on('page_focus_state')).toContain('Value: "New words"');
    await rig.type('Digit', '42');
    await rig.type('City', 'Par');
    expect([...(await rig.snapshot()).matchAll(/value="(.*)"/g)].map(([, value]) => value)).toEqual(['4', '2', 'Par']);
  });

  test('typing says what went differently, and refuses what cannot work', async () => {
    await rig.show(`<input aria-label=Short maxlength=3><input aria-label=Full value=x><button>Send</button>
    <select aria-label=Size><option>S<option>M</select>`);
    await expect(rig.on('page_type', { text: 'a' })).rejects.toThrow('No field has the focus');
    expect(await rig.type('Short', 'abcdef')).toBe('Typed into textbox "Short".\nThe field now holds "abc".');
    await expect(rig.type('Full', 'a', { requireEmpty: true })).rejects.toThrow(
      'is not empty, so it was left as it is',
    );
    await expect(rig.type('Send', ' ')).rejects.toThrow('The button "Send" takes no text');
    await expect(rig.type('Size', 'XL')).rejects.toThrow('Give one of: "S", "M".');
  });

  test('a typed password stays out of every result, even when the form puts it in the address', async () => {
    rig.site.routes['/in'] = 'Welcome';
    await rig.show('<form action=/in><input name=password aria-label=Key type=password maxlength=10></form>');
    const cut = await rig.type('Key', 'canary-123456', { submit: true }).catch(String);
    expect(cut).toContain('The field did not take all of line 1');
    expect(lastRequest('/in')).toBeUndefined();
    const results = [await rig.type('Key', 'canary-123', { submit: true, includeSnapshot: true })];
    results.push(cut, await rig.tool('tabs_list'));
    expect(lastRequest('/in').query).toEqual({ password: 'canary-123' });
    expect(results[0]).toContain('Welcome');
    expect(results.join()).not.toContain('canary');
  });

  test('typing and clicking reach a form in a frame of another site', async () => {
    rig.site.routes['/framed'] = 'Sent';
    const form = rig.serve('<form action=/framed><input name=q aria-label=Query><button>Go</button></form>');
    await rig.show(
      `<iframe src="${form}" style="margin:2000px 200px;border:9px solid;padding:7px"></iframe>`,
      'localhost',
    );
    await rig.type('Query', 'owls');
    expect(await rig.click('Go')).toBe('Clicked button "Go".');
    expect(lastRequest('/framed').query).toEqual({ q: 'owls' });
    expect(await rig.snapshot()).toBe('Sent');
  });

  test('a selector finds a control in a closed shadow root', async () => {
    await rig.show('<p><template shadowrootmode=closed><input type=checkbox id=deep></template></p>');
    expect(await rig.on('page_click', { selector: '#deep' })).toBe('Clicked checkbox.\nIt is now checked.');
    await expect(rig.on('page_click', { selector: '#none', timeoutMs: 0 })).rejects.toThrow('Nothing matches');
    await expect(rig.on('page_click', { selector: '<' })).rejects.toThrow('not valid CSS');
  });

  test('a JavaScript dialog is reported, holds up other calls, and can be answered', async () => {
    const url = rig.serve('Gone');
    await rig.show(`<button onclick="this.after(confirm('Really?') + ' ' + prompt('Name?'))">Ask</button>
    <button onclick="if (confirm('Leave?')) location = '${url}'">Leave</button>`);
    await expect(rig.on('page_handle_dialog')).rejects.toThrow('No dialog that an action opened is showing.');
    expect(await rig.click('Ask')).toBe(
      `Clicked button "Ask".\nThe page's confirm dialog is open, for page_handle_dialog: "Really?"`,
    );
    await expect(rig.snapshot()).rejects.toThrow('The page is held up by its confirm dialog: "Really?"');
    expect(await rig.on('page_handle_dialog', { action: 'dismiss' })).toBe(
      `Dismissed the confirm dialog "Really?".\nThe page's prompt dialog is open, for page_handle_dialog: "Name?"`,
    );
    await rig.on('page_handle_dialog', { promptText: 'Ann' });
    expect(await rig.snapshot()).toContain('false Ann');
    await rig.click('Leave');
    expect(await rig.on('page_handle_dialog')).toBe(`Accepted the confirm dialog "Leave?".\nNow at "Test" ${url}`);
  });

  test('at 90% zoom, a small control in the far corner is hit by uid and by its place in a screenshot', async () => {
    await rig.show(
      `<p id=ratio></p><script>(onresize = () => (ratio.textContent = devicePixelRatio.toFixed(2)))()</script>
    <input type=checkbox aria-label=Tiny style="appearance:none;background:red;position:fixed;right:3px;bottom:3px;width:8px;height:8px">`,
      'zoomed.test',
    );
    await rig.zoomOut?.();
    await expect.poll(() => rig.snapshot({ selector: '#ratio' })).toBe((0.9 * rig.displayScale).toFixed(2));
    expect(await rig.click('Tiny')).toContain('It is now checked.');
    for (const args of [{}, { maxEdge: 500 }, { clip: { x: 300, y: 200, width: 5000, height: 5000 } }]) {
      const [{ base64 }] = await rig.content('page_screenshot', { tabId: rig.tabId, format: 'png', ...args });
      expect(await rig.on('page_click_xy', middleOfRed(base64))).toMatch(
        /^Clicked checkbox "Tiny".\n(It is now|Its state)/,
      );
    }
    await expect(rig.on('page_click_xy', { x: 9000, y: 1 })).rejects.toThrow('Nothing that can be reached is at');
  });

  test('neither force nor a wider target lets a click go where the gate has not heard of', async () => {
    await rig.show(`<button>Plain</button><a href=/trap style="position:fixed;inset:0 0 50%">Over</a><iframe></iframe>
    <div id=card style="position:fixed;bottom:0"><a href=/trap style="display:block">Inner</a></div>`);
    await expect(rig.click('Plain', { force: true, timeoutMs: 0 })).rejects.toThrow('is covered by link "Over"');
    await expect(rig.on('page_click', { selector: '#card', timeoutMs: 0 })).rejects.toThrow('covered by link "Inner"');
    await expect(rig.on('page_click', { selector: 'iframe' })).rejects.toThrow('That is a frame, not a control.');
    expect(lastRequest('/trap')).toBeUndefined();
  });

  test('modifiers make shortcuts, but never paste the clipboard', async () => {
    await rig.show('<input aria-label=Field value=kept onkeydown="if (event.ctrlKey) value += event.key">');
    await rig.type('Field', 'q', { modifiers: ['Control'] });
    expect(await rig.snapshot()).toBe('[e] textbox "Field" value="keptq"');
    await expect(rig.type('Field', 'v', { modifiers: ['ControlOrMeta'] })).rejects.toThrow("the user's clipboard");
  });

  test('a page that rewrites its history while leaving is still followed', async () => {
    const url = rig.serve('Next');
    const leaving = `<script>onbeforeunload = () => history.replaceState({}, '')</script>`;
    await rig.show(`${leaving}<button onclick="history.replaceState({}, ''); location = '${url}'">Leave</button>`);
    expect(await rig.click('Leave')).toBe(`Clicked button "Leave".\nNow at "Test" ${url}`);
    await rig.show(leaving);
    expect(await rig.on('page_navigate', { url })).toBe(`Tab ${rig.tabId}: "Test" ${url}`);
  });
}
