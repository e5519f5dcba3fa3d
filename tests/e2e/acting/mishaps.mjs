// Input that misses, is lost, strays or is stopped.
import { expect, test } from 'vitest';
import { connectMcp } from '../../testkit/mcp.mjs';

export function mishaps(rig) {
  const show = html => rig.show(`${html}<p id=log style="position:fixed;bottom:0">Log:</p>`);
  const log = async () => (await rig.snapshot({ selector: '#log' })).slice('Log:'.length);
  const click = (selector, args) => rig.on('page_click', { selector, ...args });
  const type = (selector, text, args) => rig.on('page_type', { selector, text, ...args });
  const fill = (values, args) =>
    rig.on('page_fill_form', {
      fields: Object.entries(values).map(([selector, value]) => ({ selector, value })),
      ...args,
    });

  test.each([
    ['lines', 'page_type', { selector: 'textarea', text: 'm\n'.repeat(150) }],
    ['keys', 'page_type', { selector: 'textarea', text: 'm'.repeat(150), modifiers: ['Shift'] }],
    ['a drag', 'page_drag', { fromSelector: 'h1', toSelector: 'h2', steps: 100 }],
  ])('a cancelled call leaves the rest of %s undone', async (_, name, args) => {
    const client = await connectMcp(rig.sideclaw);
    const cancel = new AbortController();
    let steps = 0;
    rig.site.routes['/step'] = (_, response) => {
      if (++steps === 3) cancel.abort();
      setTimeout(() => response.end(), 20);
    };
    const step = "const request = new XMLHttpRequest(); request.open('POST', '/step', false); request.send()";
    await show(`<textarea></textarea><h1>From</h1><h2 style="margin-top:300px">To</h2>
      <script>onkeydown = onpointermove = event => { if (event.key || event.buttons) { ${step} } }</script>`);
    await rig.on('session_release');
    const call = { name, arguments: { tabId: rig.tabId, ...args } };
    await expect(client.callTool(call, undefined, { signal: cancel.signal })).rejects.toThrow();
    const isQuiet = async () => {
      const before = steps;
      for (let look = 0; look < 5; look++) await log();
      return steps === before;
    };
    await expect.poll(isQuiet, { timeout: 20_000 }).toBe(true);
    expect(steps).toBeLessThan(50);
    await client.close();
  });

  test.each([
    ['moves', 'note.hidden = false'],
    ['is covered', 'cover.hidden = false'],
    ['is disabled', 'save.disabled = true'],
    ['is put in anew', 'save.parentNode.append(save)'],
  ])('a click fails if its target %s between press and release', async (_, onBlur) => {
    await show(`<main onclick="if (event.target.matches('main')) log.append('Main')"><input onblur="${onBlur}"><p id=note hidden role=alert style="height:40px">Fine</p>
      <div><button id=save onclick="log.append('Saved')">Save</button></div>
      <div id=cover hidden style="position:fixed;inset:0"></div></main>`);
    await type('input', 'x');
    await expect(click('#save')).rejects.toThrow('between press and release');
    expect(await log()).toBe('');
  });

  test.each([
    'cover.hidden = false',
    "document.body.style.pointerEvents = 'none'",
    'menu.hidden = false',
    'this.remove()',
  ])('a press that the page answers with %s is a click', async answer => {
    await show(`<input><p id=menu role=menu hidden style="height:40px">Menu</p>
      <div><button onpointerdown="${answer}">Open</button></div><div id=cover hidden style="position:fixed;inset:0"></div>`);
    await type('input', 'x');
    expect(await click('button')).toContain('Clicked button "Open".');
  });

  test.each(['role=button', 'role=checkbox', ''])('a click keeps off another control: <div %s onclick>', async role => {
    const other = `<div ${role} onclick="log.append('Other'); event.stopPropagation()"`;
    await show(`<div id=card style="width:300px;height:60px;position:relative" onclick="log.append('Card')">Invoice
      ${other} style="position:absolute;inset:15px 120px">Delete</div></div>
      <div style="position:relative"><button>Under</button>${other} style="position:absolute;inset:0">Accept</div></div>`);
    await click('#card');
    await expect(click('button', { force: true, timeoutMs: 0 })).rejects.toThrow(/is covered by .*"Accept"/);
    expect(await log()).toBe('Card');
  });

  test('a middle click anywhere in an editor is refused', async () => {
    await show(`<div contenteditable onpointerdown="log.append('Pressed')"><p>Words</p></div><h1>Plain</h1>`);
    await expect(click('div p', { button: 'middle' })).rejects.toThrow("the user's clipboard");
    expect(await click('h1', { button: 'middle' })).toContain('Clicked');
    expect(await log()).toBe('');
  });

  test('an editor that keeps Tab for itself gets all of the text', async () => {
    await show(`<textarea onkeydown="if (event.key == 'Tab') return !document.execCommand('insertText', false, '\\t')"
      oninput="log.textContent = 'Log:' + JSON.stringify(value)"></textarea>`);
    const text = 'def f():\n\tif a:\n\t\treturn 1';
    expect(await type('textarea', text, { requireEmpty: true })).not.toContain('now holds');
    expect(JSON.parse(await log())).toBe(text);
  });

  test.each(['', 'maxlength=1', 'role=combobox'])('the last field of a fill fires change: <input %s>', async kind => {
    await show(`<form onchange="log.append(event.target.value)" onsubmit="log.append('Sent'); return false">
      <input id=a><input id=b ${kind}><button>Go</button></form>`);
    await fill({ '#a': '1', '#b': '2' }, { submit: true });
    expect(await log()).toBe('12Sent');
    await fill({ '#b': '3' });
    expect(await log()).toBe('12Sent3');
  });

  test('a form is submitted only with the values that were given, however they are formatted', async () => {
    await show(`<form onsubmit="log.append('Sent'); return false"><input id=sum type=number step=any aria-label=Sum>
      <input id=key type=password maxlength=8 aria-label=Key><input id=short maxlength=2>
      <input id=digits oninput="value = value.replace(/\\D/g, '')">
      <input id=mask oninput="value = value.toUpperCase().replace(/^(..)[ .]?/, '($1) ')"><button>Go</button></form>`);
    const refusal = values => fill(values, { submit: true }).catch(String);
    expect(await refusal({ '#sum': '1,50' })).toMatch(/"Sum" now holds "150"\. The form was not submitted/);
    const secret = await refusal({ '#key': 'canary-123456' });
    expect(secret).toMatch(/"Key" holds something other than the secret.*not submitted/);
    expect(secret).not.toContain('canary');
    expect(await refusal({ '#short': 'Hi!' })).toContain('not submitted');
    expect(await refusal({ '#digits': '1,50' })).toContain('not submitted');
    expect(await log()).toBe('');
    expect(await fill({ '#digits': '555-1234', '#mask': 'ab.12' }, { submit: true })).toContain('"(AB) 12"');
    expect(await log()).toBe('Sent');
  });

  test('text that is lost from a later line or a paste is no success', async () => {
    await show(
      `<textarea id=short maxlength=8></textarea><textarea id=picky oninput="value = value.replace(/\\d/g, '')"></textarea>`,
    );
    await expect(type('#short', 'one\ntwo three four')).rejects.toThrow(/all of line 2.*holds "one\\ntwo "/);
    await expect(rig.on('page_paste', { text: 'more' })).rejects.toThrow('did not take all of the paste');
    expect(await type('#picky', 'a\nb1\nc')).toContain('The field now holds "a\\nb\\nc".');
  });

  test('lines follow Enter within a form, but not into another form or frame', async () => {
    const framed = rig.serve('<input>', 'other.test');
    const onEnter = next => `onkeydown="if (event.key == 'Enter') return ${next}.focus(), false"`;
    await show(`<form><input id=a ${onEnter('b')}><input id=b ${onEnter('c')}></form>
      <form onsubmit="log.append('Sent'); return false"><input id=c></form>
      <input id=d ${onEnter('frame')}><iframe id=frame src="${framed}"></iframe>`);
    await expect(type('#a', '1\n2\n3\n')).rejects.toThrow('After line 2 the focus moved to textbox');
    await expect(type('#b', '2\n\n')).rejects.toThrow('After line 1 the focus moved');
    await expect(type('#d', '4\n5\n')).rejects.toThrow('the focus moved to another frame');
    expect([...(await rig.snapshot()).matchAll(/value="(.*)"/g)].map(([, value]) => value)).toEqual(['1', '2', '4']);
    expect(await log()).toBe('');
  });

  test('lines do not follow the focus out of a frame', async () => {
    const framed = rig.serve(`<input id=inner onkeydown="if (event.key == 'Enter') parent.outer.focus()">`);
    await show(`<input id=outer oninput="log.append(value)"><iframe src="${framed}"></iframe>`);
    await expect(type('#inner', '1\n2')).rejects.toThrow('the focus moved to another frame');
    expect(await log()).toBe('');
  });

  test('a client that has used no tab closes none without naming it', async () => {
    const client = await connectMcp(rig.sideclaw);
    await rig.on('session_release');
    await rig.tool('session_release', { tabId: Number((await rig.tool('tabs_list')).match(/Tab (\d+).*\(active/)[1]) });
    const before = await rig.tool('tabs_list');
    expect(await client.failure('tabs_close', {})).toContain('Give a tabId');
    expect(await rig.tool('tabs_list')).toBe(before);
    await client.tool('tabs_create', { url: rig.serve('Own'), active: false });
    expect(await client.tool('tabs_close', {})).toContain('Closed tab');
    await client.close();
  });
}
