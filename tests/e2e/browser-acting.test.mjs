// Clicking and typing.
import { expect, test } from 'vitest';
import { useBrowserRig } from '../testkit/browser-rig.mjs';

const rig = useBrowserRig();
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
  expect((await rig.click('Out')).replace(/tab \d+/, 'tab N')).toBe(`Clicked link "Out".\nOpened tab N: "Test" ${url}`);
  const opened = rig.context.pages().find(page => page.url() === url);
  await opened.close();
});

test('a covered button fails, and names the cover', async () => {
  const page = await rig.show('<button onclick="window.clicked = true">Buy</button>');
  const uid = await rig.uid('Buy');
  await page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<div id=consent style="position:fixed;inset:0">Cookies</div>'),
  );
  await expect(rig.on('page_click', { uid })).rejects.toThrow('The button "Buy" is covered by div#consent "Cookies"');
  expect(await page.evaluate(() => window.clicked)).toBeUndefined();
});

test('a cover that appears under the pointer does not get the click', async () => {
  const page = await rig.show(`<button onpointerover="trap.hidden = false">Safe</button>
    <div id=trap hidden style="position:fixed;inset:0" onclick="window.trapped = true"></div>`);
  await page.mouse.move(500, 500);
  await expect(rig.click('Safe', { timeoutMs: 100 })).rejects.toThrow('is covered by div#trap');
  expect(await page.evaluate(() => window.trapped)).toBeUndefined();
});

test('a click waits until its target is enabled and still', async () => {
  const page = await rig.show(`<button id=b disabled onclick="window.left = this.getBoundingClientRect().left"
    style="position:absolute;left:0">Late</button>`);
  await expect(rig.click('Late', { timeoutMs: 0 })).rejects.toThrow('The button "Late" is disabled');
  await page.evaluate(() => {
    b.animate({ left: ['0px', '400px'] }, { duration: 600, fill: 'forwards' });
    b.disabled = false;
  });
  await rig.click('Late');
  expect(await page.evaluate(() => window.left)).toBe(400);
});

test('a stale uid is an error that names the cause', async () => {
  const html = '<button id=a>Keep</button><button id=b>Gone</button>';
  const page = await rig.show(html);
  const [keep, gone] = [await rig.uid('Keep'), await rig.uid('Gone')];
  await page.evaluate(() => {
    a.textContent = 'Delete';
    b.remove();
  });
  await expect(rig.on('page_click', { uid: keep })).rejects.toThrow('The button "Keep" has become button "Delete"');
  await expect(rig.on('page_click', { uid: gone })).rejects.toThrow('The button "Gone" is no longer on the page');
  await rig.show(html);
  await expect(rig.on('page_click', { uid: keep })).rejects.toThrow('The page has been left or reloaded');
  await rig.snapshot();
  await expect(rig.on('page_click', { uid: keep })).rejects.toThrow('is not from a snapshot of the page that is open');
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
  const page = await rig.show(`<div id=editor contenteditable aria-label=Editor><p>Old <b>words</b></p></div>
    <p id=boxes oninput="event.target.nextSibling?.focus()"><input aria-label=Digit maxlength=1><input maxlength=1></p>
    <input id=city aria-label=City oninput="if (event.data && value == 'Par') { value = 'Paris'; setSelectionRange(3, 5) }">`);
  await rig.type('Editor', 'New words');
  await rig.type('Digit', '42');
  await rig.type('City', 'Par');
  const held = () => [editor.textContent, ...[...document.querySelectorAll('input')].map(({ value }) => value)];
  expect(await page.evaluate(held)).toEqual(['New words', '4', '2', 'Par']);
});

test('typing says what went differently, and refuses what cannot work', async () => {
  await rig.show(`<input aria-label=Short maxlength=3><input aria-label=Full value=x><button>Send</button>
    <select aria-label=Size><option>S<option>M</select>`);
  await expect(rig.on('page_type', { text: 'a' })).rejects.toThrow('No field has the focus');
  expect(await rig.type('Short', 'abcdef')).toBe('Typed into textbox "Short".\nThe field now holds "abc".');
  await expect(rig.type('Full', 'a', { requireEmpty: true })).rejects.toThrow('is not empty, so nothing was typed');
  await expect(rig.type('Send', ' ')).rejects.toThrow('The button "Send" takes no text');
  await expect(rig.type('Size', 'XL')).rejects.toThrow('Type one of: "S", "M".');
});

test('a typed password stays out of every result, even when the form puts it in the address', async () => {
  rig.site.routes['/in'] = 'Welcome';
  await rig.show('<form action=/in><input name=password aria-label=Key type=password maxlength=10></form>');
  const results = [await rig.type('Key', 'canary-123456', { submit: true, includeSnapshot: true })];
  results.push(await rig.tool('tabs_list'));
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

test('a JavaScript dialog is reported by the click and by later calls', async () => {
  const page = await rig.show('<button onclick="confirm(`Really?`)">Ask</button>');
  const dialog = page.waitForEvent('dialog');
  expect(await rig.click('Ask')).toBe(
    'Clicked button "Ask".\nThe page\'s confirm dialog is open, for the user to answer: "Really?"',
  );
  await expect(rig.snapshot()).rejects.toThrow('The page is held up by its confirm dialog: "Really?"');
  await (await dialog).dismiss();
  await expect.poll(() => rig.snapshot().catch(String)).toBe('[e] button "Ask"');
});

test('a small button in the far corner is hit at 90% zoom', async () => {
  await rig.show(
    '<input type=checkbox aria-label=Tiny style="position:fixed;right:3px;bottom:3px;width:5px;height:5px">',
  );
  const zoom = factor =>
    rig.context.serviceWorkers()[0].evaluate(args => chrome.tabs.setZoom(...args), [rig.tabId, factor]);
  await zoom(0.9);
  expect(await rig.click('Tiny')).toContain('It is now checked.');
  await zoom(1);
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
