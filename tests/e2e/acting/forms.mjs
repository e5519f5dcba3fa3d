// Whole forms, lists, files and batches.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

export function forms(rig) {
  const fill = (values, args) =>
    rig.on('page_fill_form', {
      fields: Object.entries(values).map(([selector, value]) => ({ selector, value })),
      ...args,
    });
  const received = () =>
    Object.fromEntries(new URLSearchParams(rig.site.requests.findLast(({ path }) => path === '/sent').body));

  test('one call fills every kind of field, and submits', async () => {
    rig.site.routes['/sent'] = '<title>Thanks</title>';
    await rig.show(`<form method=post action=/sent oninput="if (event.target.id == 'a') trusted.value = event.isTrusted">
      <input type=hidden name=trusted><input id=a name=a value=old><input id=wipe name=wipe value=old>
      <input id=day name=day type=date><input id=on name=on type=checkbox><input id=off name=off type=checkbox checked>
      <input id=radio name=radio type=radio value=r>
      <select id=size name=size onchange="setTimeout(() => (late.disabled = false), 50)"><option>S<option value=l>Large</select>
      <input id=late name=late disabled><input type=hidden name=rich>
      <div id=editor contenteditable oninput="parentNode.rich.value = innerText" onkeydown="if (event.key == 'Enter') alert('Sent')">Old</div>
      <textarea id=note name=note></textarea><button name=by value=button>Send</button></form>`);
    const values = {
      '#a': 'Zoë 😀 <b>',
      '#wipe': '',
      '#day': '2030-01-02',
      '#on': 'true',
      '#off': 'false',
      '#radio': 'true',
    };
    Object.assign(values, { '#size': 'Large', '#late': 'x', '#editor': 'up\ndown', '#note': 'one\n\ttwo' });
    expect(await fill(values, { submit: true })).toBe(
      `Filled 10 of 10 fields.\nSubmitted the form.\nNow at "Thanks" ${rig.site.origin}/sent`,
    );
    expect(received()).toEqual({
      trusted: 'true',
      a: 'Zoë 😀 <b>',
      wipe: '',
      day: '2030-01-02',
      on: 'on',
      radio: 'r',
      size: 'l',
      late: 'x',
      rich: 'up\r\ndown',
      note: 'one\r\n\ttwo',
      by: 'button',
    });
  });

  test('a fill says how far it got, and what a field made of its value', async () => {
    const framed = rig.serve('<input id=inner aria-label=Inner>', 'other.test');
    await rig.show(`<form><input id=short aria-label=Short maxlength=3><input id=pin type=password maxlength=3>
      <input id=fixed aria-label=Fixed readonly><input id=stuck aria-label=Stuck type=checkbox onclick="return false">
      <input id=mail aria-label=Mail type=email></form><iframe src="${framed}"></iframe>`);
    expect(await fill({ '#short': 'abcdef', '#inner': 'deep', '#pin': 'secret' })).toBe(
      'Filled 3 of 3 fields.\nThe textbox "Short" now holds "abc".\nThe textbox holds something other than the secret that was given.',
    );
    expect(await rig.snapshot()).toContain('textbox "Inner" value="deep"');
    await expect(fill({ '#short': 'a', '#fixed': 'b' })).rejects.toThrow(
      'Filled 1 of 2 fields. The textbox "Fixed" is read-only',
    );
    await expect(fill({ '#stuck': 'true' })).rejects.toThrow('A click did not set the checkbox "Stuck" to true.');
    await expect(fill({ '#mail': 'nobody' }, { submit: true })).rejects.toThrow(
      'does not accept what the textbox "Mail" holds',
    );
    await expect(fill({})).rejects.toThrow('Give 1 to 500.');
  });

  test('options are chosen by label or value', async () => {
    await rig.show(`<select multiple aria-label=Pets onchange="this.after('Has ' + [...selectedOptions].map(o => o.value))">
      <option value=c>Cat<option value=d selected>Dog<option value=e>Eel</select><button>No</button>`);
    const select = async (name, values) => rig.on('page_select', { uid: await rig.uid(name), values });
    expect(await select('Pets', ['Cat', 'e'])).toBe('Chose in listbox "Pets".\nThe field now holds "Cat, Eel".');
    await expect(select('Pets', ['Dog', 'Fox'])).rejects.toThrow('Give one of: "Cat", "Dog", "Eel".');
    await expect(select('No', ['Cat'])).rejects.toThrow('is not a <select>');
    expect((await rig.snapshot()).match(/Has .*/g)).toEqual(['Has c,e']);
  });

  test('files reach a hidden input and a drop zone, byte for byte', async () => {
    const outside = path.join(rig.sideclaw.scratch, 'bytes.bin');
    fs.writeFileSync(outside, Buffer.from([0, 200, 255]));
    await rig.tool('file_write', { path: 'cv.txt', content: 'Hi' });
    await rig.show(`<script>async function report(files) {
        for (const file of [...files]) log.append([file.name, file.type, new Uint8Array(await file.arrayBuffer())].join(' ') + ';');
      }</script><p id=log></p><label>Attach<input type=file multiple hidden onchange="report(files)"></label><input type=file id=one>
      <div id=zone ondragover="return false" ondrop="report(event.dataTransfer.files); return false">Drop</div><h1>Plain</h1>`);
    const upload = (selector, ...filePaths) => rig.on('page_upload_file', { selector, filePaths });
    const log = () => rig.snapshot({ selector: '#log' });
    expect(await upload('label', 'cv.txt', outside)).toBe('Gave "cv.txt", "bytes.bin" to button "Attach".');
    await expect.poll(log).toBe('cv.txt text/plain 72,105;bytes.bin application/octet-stream 0,200,255;');
    await upload('#zone', 'cv.txt');
    await expect.poll(log).toMatch(/255;cv.txt text\/plain 72,105;$/);
    await expect(upload('h1', 'cv.txt')).rejects.toThrow('takes no files');
    await expect(upload('#one', 'cv.txt', outside)).rejects.toThrow('takes one file');
    await expect(upload('#one', 'none.txt')).rejects.toThrow('"none.txt" cannot be uploaded');
    await expect(upload('#one', '.')).rejects.toThrow('it is not a file');
    fs.truncateSync(outside, 33 * 2 ** 20);
    await expect(upload('#one', outside)).rejects.toThrow('more than 32 MiB');
  });

  test('a batch keeps its images, and on a failure the steps so far', async () => {
    await rig.show('<input aria-label=Name>');
    const step = (tool, args) => ({ tool, args: { tabId: rig.tabId, ...args } });
    const batch = (steps, args) => rig.client.call('tool.run', { name: 'page_batch', arguments: { steps, ...args } });
    const type = text => step('page_type', { selector: 'input', text });
    const { content } = await batch([type('one'), step('page_screenshot'), type('two')]);
    expect(content.map(({ type }) => type)).toEqual(['text', 'image', 'text']);
    expect(content[0].text).toBe('1. page_type:\nTyped into textbox "Name".\n2. page_screenshot:');

    const failing = [type('three'), step('page_click', { selector: '<' }), type('four')];
    const text = expect.stringMatching(
      /^1\. page_type:\nTyped.*\n2\. page_click failed:\n.*not valid CSS.*\nThe later steps were not run\.$/,
    );
    expect(await batch(failing)).toEqual({ failed: true, content: [{ type: 'text', text }] });
    expect(await rig.snapshot()).toContain('"three"');
    expect((await batch(failing, { stopOnError: false })).failed).toBe(true);
    for (const tool of ['page_batch', 'file_list', 'page_wait_for_download']) {
      await expect(batch([type('five'), { tool }])).rejects.toThrow('cannot be a step of a batch');
    }
    expect((await batch([type('six')], { profile: 'elsewhere' })).content[0].text).toContain('"elsewhere"');
    expect(await rig.snapshot()).toContain('"four"');
  });
}
