// Pages built with React, Vue and Quill. Each shows the state that the library itself holds.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';

const require = createRequire(import.meta.url);
const read = file => fs.readFileSync(file, 'utf8');
const TEXT = 'Zoë 😀 "Q" & <b>日本語</b> $1';

/** React ships only as CommonJS. */
function react() {
  const source = (name, file) =>
    read(require.resolve(`${name}/package.json`).replace('package.json', `cjs/${file}.production.js`));
  const modules = [
    ['react', source('react', 'react')],
    ['scheduler', source('scheduler', 'scheduler')],
    ['react-dom', source('react-dom', 'react-dom')],
    ['client', source('react-dom', 'react-dom-client')],
  ];
  const define = ([name, code]) =>
    `((exports, require) => {${code}\n})((modules['${name}'] = {}), name => modules[name]);`;
  return `const modules = {};${modules.map(define).join('')}`;
}

export function libraries(rig) {
  const state = async () => JSON.parse(await rig.snapshot({ selector: '#state' }));
  function script(code) {
    rig.site.routes['/library.js'] = code;
    return '<script src=/library.js></script>';
  }

  async function holdsWhatWasEntered() {
    await rig.type('Name', TEXT);
    await rig.type('Name', '!', { clear: false });
    await rig.type('Note', 'one\ntwo');
    await rig.on('page_select', { selector: 'select', values: ['M'] });
    await rig.click('Gift');
    expect(await state()).toEqual({ name: `${TEXT}!`, note: 'one\ntwo', day: '', size: 'M', gift: true });
    const values = { Name: '', Note: `${TEXT}\n2`, Day: '2030-01-02', Size: 'S', Gift: 'false' };
    const fields = Object.entries(values).map(([name, value]) => ({ selector: `[aria-label=${name}]`, value }));
    expect(await rig.on('page_fill_form', { fields })).toBe('Filled 5 of 5 fields.');
    expect(await state()).toEqual({ name: '', note: `${TEXT}\n2`, day: '2030-01-02', size: 'S', gift: false });
  }
  const START = "{ name: 'old', note: '', day: '', size: 'S', gift: false }";

  test("React's controlled fields hold exactly what was entered", async () => {
    await rig.show(`<div id=app></div>${script(react())}<script>
      const { createElement: h, useState } = modules.react;
      function Form() {
        const [form, setForm] = useState(${START});
        const bind = (label, property = 'value', key = label.toLowerCase()) =>
          ({ 'aria-label': label, [property]: form[key], onChange: event => setForm({ ...form, [key]: event.target[property] }) });
        return h('div', null, h('input', bind('Name')), h('textarea', bind('Note')), h('input', { type: 'date', ...bind('Day') }),
          h('select', bind('Size'), h('option', null, 'S'), h('option', null, 'M')),
          h('input', { type: 'checkbox', ...bind('Gift', 'checked') }), h('p', { id: 'state' }, JSON.stringify(form)));
      }
      modules.client.createRoot(app).render(h(Form));</script>`);
    await rig.on('page_wait', { for: 'selector', selector: '#state' });
    await holdsWhatWasEntered();
  });

  test("Vue's bound fields hold exactly what was entered", async () => {
    await rig.show(`<div id=app><input aria-label=Name v-model=form.name><textarea aria-label=Note v-model=form.note></textarea>
      <input aria-label=Day type=date v-model=form.day><select aria-label=Size v-model=form.size><option>S</option><option>M</option></select>
      <input aria-label=Gift type=checkbox v-model=form.gift><p id=state>{{ JSON.stringify(form) }}</p></div>
      ${script(read(require.resolve('vue/dist/vue.global.prod.js')))}
      <script>Vue.createApp({ data: () => ({ form: ${START} }) }).mount('#app')</script>`);
    await holdsWhatWasEntered();
  });

  test("Quill's document holds exactly what was typed, pasted and filled", async () => {
    await rig.show(`<div id=app style="white-space:pre-wrap"><p>Old <b>words</b></p><p>here</p></div><p id=state></p>
      ${script(read(require.resolve('quill/dist/quill.js')))}
      <script>const quill = new Quill('#app'); quill.on('text-change', () => (state.textContent = JSON.stringify(quill.getText())))</script>`);
    const selector = '.ql-editor';
    await rig.on('page_type', { selector, text: `${TEXT}\nsecond line` });
    await rig.on('page_type', { selector, text: '.', clear: false });
    await rig.on('page_paste', { text: 'Pasted\nrows' });
    expect(await state()).toBe(`${TEXT}\nsecond line.Pasted\nrows\n`);
    await rig.on('page_fill_form', { fields: [{ selector, value: `first\n${TEXT}` }] });
    expect(await state()).toBe(`first\n${TEXT}\n`);
  });
}
