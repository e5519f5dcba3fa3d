// Keys, pasting, the focus, scrolling, hovering and dragging.
import { expect, test } from 'vitest';

const LOG = '<p id=log style="position:fixed;right:0;bottom:0"></p>';

export function gestures(rig) {
  const log = () => rig.snapshot({ selector: '#log' });
  const press = (key, args) => rig.on('page_press_key', { key, ...args });

  test('keys edit, move the focus, submit, and reach a page with no field', async () => {
    rig.site.routes['/find'] = 'Found';
    await rig.show(`${LOG}<script>onkeydown = e => (log.textContent = [e.key, e.code, e.keyCode, e.isTrusted])</script>
      <form action=/find><input name=q aria-label=Query value=old><input name=r aria-label=Rest><button>Go</button></form>`);
    expect(await press('Escape')).toBe('Pressed the key in page.');
    expect(await log()).toBe('Escape,Escape,27,true');
    await press('/');
    expect(await log()).toBe('/,Slash,191,true');
    expect(await press('Tab')).toContain('The focus is on textbox "Query".');
    for (const key of ['End', 'ControlOrMeta+a', 'a', 'c', 'x', 'Backspace', 'ArrowLeft']) await press(key);
    await press('b', { modifiers: ['Shift'] });
    await expect(press('Entr')).rejects.toThrow('There is no key called "Entr".');
    for (const key of ['ctrl+V', 'Shift+Insert']) await expect(press(key)).rejects.toThrow("the user's clipboard");
    await expect(rig.click('Query', { button: 'middle' })).rejects.toThrow("the user's clipboard");
    expect(await press('Enter')).toContain('/find?q=aBc&r=');
  });

  test('a page that has drawn no content yet loses no input', async () => {
    const blank =
      '<div id=spot style="height:50px"></div><script>onkeydown = onclick = e => spot.append(e.type)</script>';
    await rig.show(blank);
    await press('a');
    expect(await rig.snapshot()).toContain('keydown');
    await rig.show(blank);
    await rig.on('page_click', { selector: '#spot' });
    expect(await rig.snapshot()).toContain('click');
  });

  test('a paste goes to the page if it handles it, and otherwise into the field', async () => {
    await rig.show(`${LOG}<textarea aria-label=Note>A</textarea><button>No</button>
      <div tabindex=0 style="position:fixed;top:200px;height:99px;width:99px"
        onpaste="log.append(JSON.stringify(event.clipboardData.getData('text'))); return false">Grid</div>`);
    expect(await rig.on('page_paste', { target: 'uid', uid: await rig.uid('Note'), text: 'b\tc' })).toBe(
      'Pasted into textbox "Note".',
    );
    await rig.on('page_paste', { text: '\nd' });
    expect(await rig.on('page_focus_state')).toContain(String.raw`Value: "Ab\tc\nd"`);
    await rig.on('page_paste', { target: 'xy', x: 50, y: 250, space: 'css', text: '1\t2\n3\t4' });
    expect(await log()).toBe(String.raw`"1\t2\n3\t4"`);
    await expect(rig.on('page_paste', { selector: 'button', text: 'a' })).rejects.toThrow('did not take the paste');
    await expect(rig.on('page_paste', { target: 'xy', text: 'a' })).rejects.toThrow('The place to paste is missing.');
  });

  test('the focus is moved and described, without secrets', async () => {
    const framed = rig.serve(
      `<div id=grid role=grid tabindex=0 aria-label=Sheet aria-activedescendant=cell>
      <p role=row aria-rowindex=3><b role=gridcell id=cell aria-colindex=2>Sum</b></div>`,
      'other.test',
    );
    await rig.show(`<input id=city aria-label=City value=Paris><input id=key aria-label=Key type=password value=canary>
      <p id=proxy onclick="city.select()">Edit</p><h1>Inert</h1><iframe src="${framed}"></iframe>`);
    const focus = (selector, mode) => rig.on('page_focus', { selector, mode });
    const state = () => rig.on('page_focus_state');
    expect(await state()).toBe('No control has the focus.');
    expect(await focus('#key')).toBe('Focused textbox "Key".');
    await press('ControlOrMeta+a');
    expect(await state()).toBe('The focus is on textbox "Key" filled.');
    expect(await focus('#proxy')).toContain('textbox "City".\nValue: "Paris"\nSelection: 0 to 5\nSelected: "Paris"');
    await expect(focus('h1', 'blur+click')).rejects.toThrow('Nothing took the focus.');
    await focus('#grid', 'js');
    expect(await state()).toBe('The focus is on grid "Sheet".\nActive item: gridcell "Sum"\nRow: "3"\nColumn: "2"');
  });

  test('a click by position reaches into a frame of another site', async () => {
    const framed = rig.serve(
      '<input type=checkbox aria-label=In style="position:fixed;left:20px;top:20px;margin:0">',
      'other.test',
    );
    await rig.show(`<iframe src="${framed}" style="position:fixed;left:200px;top:200px;border:10px solid"></iframe>
      <button disabled style="position:fixed;left:0;top:0">Off</button>`);
    expect(await rig.on('page_click_xy', { x: 236, y: 236, space: 'css' })).toBe(
      'Clicked checkbox "In".\nIt is now checked.',
    );
    await expect(rig.on('page_click_xy', { x: 1, y: 1, clickCount: 4 })).rejects.toThrow('Give 1, 2 or 3.');
  });

  test('scrolling says where it got to, and the page hears of it', async () => {
    await rig.show(`${LOG}<div style="height:3000px"></div><h1>End</h1>
      <script>new IntersectionObserver(([seen]) => seen.isIntersecting && log.append('Seen')).observe(document.querySelector('h1'))</script>`);
    const scroll = args => rig.on('page_scroll', args);
    expect(await scroll({ dy: 400, smooth: true })).toMatch(/^Scrolled to y=400 of \d+\.$/);
    expect(await scroll({ to: 'bottom' })).toMatch(/^Scrolled to y=(\d+) of \1\.$/);
    expect(await log()).toBe('Seen');
    expect(await scroll({ dy: 9 })).toMatch(/^Nothing moved/);
    expect(await scroll({ to: 'top' })).toMatch(/y=0 of/);
    expect(await scroll({ selector: 'h1' })).toMatch(/"End", at y=(\d+) of \1\.$/);
    await expect(scroll({ dy: 1, to: 'top' })).rejects.toThrow('It is not clear how far to scroll.');
  });
}

/** On `host`, the debugger may be unable to attach. */
export function pointerGestures(rig, host) {
  const show = html => rig.show(LOG + html, host);
  const log = () => rig.snapshot({ selector: '#log' });
  const drag = (fromSelector, toSelector, args) => rig.on('page_drag', { fromSelector, toSelector, ...args });

  test('a hover opens a menu, and a double click counts twice', async () => {
    await show(`<button style="margin:300px 0 0" onmouseenter="menu.hidden = false">File</button><p id=menu role=menu hidden>Save</p>
      <canvas style="position:fixed;left:0;top:0" ondblclick="log.append([event.offsetX, event.offsetY, event.isTrusted])"></canvas>`);
    expect(await rig.on('page_hover', { selector: 'button' })).toContain(
      'The pointer is on button "File".\nAppeared: menu "Save"',
    );
    expect(await rig.on('page_click_xy', { x: 40, y: 60, space: 'css', clickCount: 2 })).toContain('Clicked canvas.');
    expect(await log()).toBe(`40,60,${!host}`);
  });

  test("an app's pane scrolls by script and by wheel", async () => {
    await show('<div id=pane style="height:200px;overflow:auto"><div style="height:1000px">Rows</div></div>');
    expect(await rig.on('page_scroll', { dy: 100 })).toBe('Scrolled to y=100 of 800.');
    expect(await rig.on('page_scroll', { mode: 'wheel', selector: '#pane', dy: 120 })).toBe(
      'Scrolled to y=220 of 800.',
    );
  });

  test('a drag moves what follows the pointer', async () => {
    await show(`<div id=knob style="position:fixed;left:20px;top:20px;width:20px;height:20px"></div>
      <div id=goal style="position:fixed;left:200px;top:100px;width:40px;height:40px"></div>
      <script>let moves; knob.onpointerdown = () => (moves = 0); onpointermove = event => (moves += event.buttons);
        onpointerup = event => (log.textContent = [Math.round(event.clientX), Math.round(event.clientY), moves >= 5])</script>`);
    await drag('#knob', '#goal', { toOffsetX: 30, steps: 5 });
    expect(await log()).toBe('250,120,true');
  });

  test('an HTML drag carries its data to a zone below the fold, and a refused drop is an error', async () => {
    await show(`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text/x-card', 'ace')">Card</p><p id=wall>Wall</p>
      <p id=zone style="margin-top:3000px" ondragover="return false" ondrop="log.append(event.dataTransfer.getData('text/x-card'))">Zone</p>`);
    expect(await drag('#card', '#zone')).toMatch(/^Dragged .*"Card" to .*"Zone"\./);
    expect(await log()).toBe('ace');
    await expect(drag('#card', '#wall')).rejects.toThrow('The destination did not accept the drop.');
  });
}
