// MiniWoB++ tasks, scored by their own pages. A solver sees only what the tools return: Playwright
// seeds and starts the episode, and reads the reward.
import { beforeAll, expect, test } from 'vitest';
import { until } from '../testkit/browser.mjs';
import { useBrowserRig } from '../testkit/browser-rig.mjs';
import { serveMiniWob } from '../testkit/miniwob.mjs';

const SEED = process.env.MINIWOB_SEED ?? 'sideclaw';

const rig = useBrowserRig();
beforeAll(() => serveMiniWob(rig.site));

/** The task, the lines of text, and the controls. */
async function look(args) {
  const [, task, ...lines] = (await rig.on('page_snapshot', args)).split('\n');
  const controls = lines.flatMap(line => {
    const [, uid, role, name = '""'] = line.match(/^\[(e\d+)\] (\w+) ?("(?:\\.|[^"\\])*")?/) ?? [];
    return uid ? [{ uid, role, name: JSON.parse(name), line }] : [];
  });
  return {
    task,
    lines,
    controls,
    quoted: Array.from(task.matchAll(/"(.*?)"/g), ([, text]) => text),
    all: role => controls.filter(control => control.role === role),
    named: name => controls.findLast(control => control.name === name),
  };
}

const on = (tool, { uid }, args) => rig.on(tool, { uid, ...args });
const click = control => on('page_click', control);
const clickNamed = async name => click((await look()).named(name));
const submit = () => clickNamed('Submit');
const type = (control, text, args) => on('page_type', control, { text: String(text), ...args });
const press = key => rig.on('page_press_key', { key });
const fill = pairs => rig.on('page_fill_form', { fields: pairs.map(([{ uid }, value]) => ({ uid, value })) });
const between = (task, start, end) => task.slice(task.indexOf(start) + start.length, task.lastIndexOf(end));

async function answer(page, text) {
  await type(page.all('textbox').at(-1), text);
  await submit();
}

/** A snapshot cuts a long value short. */
async function wholeValue(control) {
  await on('page_focus', control);
  return JSON.parse((await rig.on('page_focus_state')).match(/^Value: (.*)$/m)[1]);
}

async function check(page) {
  const wanted = between(page.task, 'Select ', ' and click').split(', ');
  await fill(page.all('checkbox').map(box => [box, String(wanted.includes(box.name))]));
  await submit();
}

async function choose(page) {
  await on('page_select', page.controls[0], { values: between(page.task, 'Select ', ' from the').split(', ') });
  await submit();
}

/** A list makes room once the dragged item is past the middle of another. */
function moveItem(from, to) {
  const item = index => `#sortable li:nth-child(${index + 1})`;
  return rig.on('page_drag', { fromSelector: item(from), toSelector: item(to), toOffsetY: to > from ? 6 : -6 });
}

const SOLVERS = {
  'click-button': page => click(page.named(page.quoted[0])),
  'click-link': page => click(page.named(page.quoted[0])),
  'click-tab': page => click(page.named(page.task.match(/Tab #\d/)[0])),
  'click-dialog': () => clickNamed('Close'),
  'click-dialog-2': ({ quoted: [label] }) => clickNamed(label === 'x' ? 'Close' : label),
  'click-checkboxes': check,
  'click-checkboxes-large': check,
  async 'click-option'(page) {
    await click(page.named(between(page.task, 'Select ', ' and click')));
    await submit();
  },
  async 'click-collapsible'(page) {
    await click(page.all('tab')[0]);
    await submit();
  },
  async 'click-menu'(page) {
    const path = page.task.replace('Select ', '').split('>');
    const item = name => until(name, async () => (await look()).named(name));
    for (const name of path.slice(0, -1)) await on('page_hover', await item(name));
    await click(await item(path.at(-1)));
  },
  async 'click-test'() {
    const { controls } = await look({ includeBounds: true });
    const [x, y, width, height] = controls[0].line
      .match(/bbox=(\S+)/)[1]
      .split(',')
      .map(Number);
    await rig.on('page_click_xy', { x: x + width / 2, y: y + height / 2, space: 'css' });
  },
  'grid-coordinate': ({ task }) => rig.on('page_click', { selector: `[id="${task.match(/\(.*\)/)[0]}"]` }),
  'focus-text': page => on('page_focus', page.all('textbox')[0]),
  'focus-text-2': page => on('page_focus', page.all('textbox')[page.task.match(/\d/)[0] - 1]),
  'choose-list': choose,
  'click-scroll-list': choose,
  'enter-text': page => answer(page, page.quoted[0]),
  'enter-text-dynamic': page => answer(page, page.quoted[0]),
  'enter-text-2': page => answer(page, page.quoted[0][/upper/.test(page.task) ? 'toUpperCase' : 'toLowerCase']()),
  'enter-date': page => answer(page, page.task.replace(/.*(\d\d)\/(\d\d)\/(\d+).*/, '$3-$1-$2')),
  'enter-time'(page) {
    const [, hour, minute, half] = page.task.match(/(\d+):(\d+) (.)M/);
    return answer(page, `${String((hour % 12) + (half === 'P' ? 12 : 0)).padStart(2, '0')}:${minute}`);
  },
  async 'enter-password'(page) {
    await fill(page.all('textbox').map(field => [field, page.quoted[0]]));
    await submit();
  },
  'login-user'(page) {
    const fields = page.all('textbox').map(({ uid }, index) => ({ uid, value: page.quoted[index] }));
    const steps = [
      { tool: 'page_fill_form', args: { fields } },
      { tool: 'page_click', args: { uid: page.named('Login').uid } },
    ];
    return rig.tool('page_batch', { steps });
  },
  async 'form-sequence-2'(page) {
    const [radio, box] = page.task.match(/\d(?=st|nd|rd)/g);
    await fill([
      [page.all('radio')[radio - 1], 'true'],
      [page.all('textbox')[box - 1], page.quoted[0]],
    ]);
    await submit();
  },
  'read-table'(page) {
    const key = between(page.task, 'value of ', ' into');
    return answer(page, page.lines.find(line => line.startsWith(`${key} |`)).split(' | ')[1]);
  },
  'text-transform': page => answer(page, page.lines[0].replaceAll(' ', '')),
  'find-word'(page) {
    const words = page.lines[0].match(/\w+/g);
    return answer(page, words.at((page.task.match(/\d+/)?.[0] ?? 0) - 1));
  },
  'simple-arithmetic'(page) {
    const [a, sign, b] = page.lines[0].split(' ');
    return answer(page, { '+': Number(a) + Number(b), '-': a - b, x: a * b }[sign]);
  },
  async 'copy-paste'(page) {
    const [source, field] = page.all('textbox').sort((a, b) => b.line.length - a.line.length);
    await on('page_paste', field, { target: 'uid', text: await wholeValue(source) });
    await submit();
  },
  async 'scroll-text-2'(page) {
    await on('page_scroll', page.all('textbox')[0], { to: page.task.match(/top|bottom/)[0] });
    await submit();
  },
  async 'use-autocomplete'(page) {
    const [start, end = ''] = page.quoted;
    await type(page.all('textbox')[0], start);
    await rig.on('page_wait', { for: 'selector', selector: '.ui-menu-item' });
    await click((await look()).controls.findLast(({ name }) => name.startsWith(start) && name.endsWith(end)));
    await submit();
  },
  async 'use-spinner'(page) {
    const wanted = Number(page.task.match(/-?\d+/)[0]);
    await on('page_focus', page.all('spinbutton')[0]);
    for (let step = 0; step < Math.abs(wanted); step++) await press(wanted > 0 ? 'ArrowUp' : 'ArrowDown');
    await submit();
  },
  async 'use-slider'(page) {
    const distance = page.task.match(/-?\d+/)[0] - page.lines.find(line => /^-?\d+$/.test(line));
    await rig.on('page_focus', { selector: '.ui-slider-handle' });
    for (let step = 0; step < Math.abs(distance); step++) await press(distance > 0 ? 'ArrowRight' : 'ArrowLeft');
    await submit();
  },
  async 'drag-box'(page) {
    await rig.on('page_drag', { fromUid: page.named('s').uid, toUid: page.named('L').uid });
    await submit();
  },
  async 'drag-sort-numbers'() {
    const numbers = async () => (await look()).lines.slice(0, 4).map(line => Number(line.match(/-?\d+(?="?$)/)[0]));
    for (const [place, number] of (await numbers()).sort((a, b) => a - b).entries()) {
      const from = (await numbers()).indexOf(number, place);
      if (from !== place) await moveItem(from, place);
    }
    await submit();
  },
};

test.for(Object.keys(SOLVERS))('%s', async name => {
  const url = `${rig.site.origin}/miniwob/${name}.html`;
  await rig.on('page_navigate', { url });
  const episode = rig.context.pages().find(page => page.url() === url);
  await episode.evaluate(seed => {
    Math.seedrandom(seed);
    // The page's limit of ten seconds would make this a test of the machine.
    core.EPISODE_MAX_TIME = 600_000;
    core.startEpisodeReal();
  }, SEED);
  await SOLVERS[name](await look());
  await expect.poll(() => episode.evaluate(() => WOB_DONE_GLOBAL)).toBe(true);
  expect(await episode.evaluate(() => WOB_RAW_REWARD_GLOBAL)).toBe(1);
});
