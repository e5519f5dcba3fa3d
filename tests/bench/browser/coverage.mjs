// Scores a snapshot against a page's visible, labelled controls (each needs a ref) and its distinct words.
// biome-ignore-all lint/performance/useDomNodeTextContent: only the text that is drawn counts
import { chromium } from 'playwright-core';

const CONTROL_ROLE =
  /^[^"]*\b(link|button|textbox|searchbox|combobox|listbox|checkbox|radio|switch|slider|spinbutton|tab|menuitem|option|doc-\w+)\b/;
const normalize = text => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
export const wordsOf = text => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

export async function readExpectedContent(cdp, origin, pages) {
  const browser = await chromium.connectOverCDP(cdp);
  const tab = browser.contexts()[0].pages()[0];
  for (const page of pages) {
    await tab.goto(`${origin}/pages/${page.name}`);
    const labels = await tab.evaluate(() =>
      [...document.querySelectorAll('a[href], button, input, select, textarea')]
        .filter(el => el.checkVisibility({ visibilityProperty: true }) && el.offsetWidth && el.offsetHeight)
        .filter(el => !el.closest('[aria-hidden=true], [inert]'))
        .map(
          el =>
            el.ariaLabel ||
            el.labels?.[0]?.innerText ||
            (el.matches('a, button') && el.innerText) ||
            el.querySelector('img')?.alt ||
            el.title ||
            el.placeholder ||
            (el.type === 'submit' && el.value) ||
            '',
        ),
    );
    page.labels = labels.map(label => normalize(label).slice(0, 20)).filter(Boolean);
    page.words = [...wordsOf(await tab.evaluate(() => document.body.innerText))];
  }
  await browser.close();
  return browser.version();
}

export function countCovered(labels, snapshot, refPattern) {
  const lines = snapshot.split('\n');
  const indent = line => line.search(/\S/);
  const controls = lines.flatMap((line, index) => {
    if (!refPattern.test(line) || !CONTROL_ROLE.test(line)) return [];
    let end = index + 1;
    while (end < lines.length && indent(lines[end]) > indent(line)) end++;
    // Some servers leave a control unnamed and put its text in the lines nested under it.
    const nested = lines
      .slice(index, end)
      .join('\n')
      .replace(/- \/url:.*|^\s*- [\w-]+|\[\w+=\w+\]/gm, '');
    return [{ name: normalize(line.match(/"((?:\\.|[^"\\])*)"/)?.[1] ?? ''), nested: normalize(nested) }];
  });
  const claim = matches => {
    const index = controls.findIndex(matches);
    return index >= 0 && controls.splice(index, 1);
  };
  const missing = labels
    .filter(label => !claim(({ name }) => name.slice(0, 20) === label))
    .filter(label => !claim(({ nested }) => nested.includes(label)));
  return labels.length - missing.length;
}
