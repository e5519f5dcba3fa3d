// What a control is called. Unlike the standard accessible name, this never takes in the value of
// a field inside the label, which could be a secret.
import { forEachChild } from './tree';
import { isAnimated, isConcealed, Layer } from './visibility';

const SILENT = new Set(['input', 'textarea', 'select', 'script', 'style', 'noscript']);
const ANNOUNCED = 'a[href], button, summary, [role]';
const MAX_CHARACTERS = 400;

export function tidy(text: string): string {
  return tidyInside(text).trim();
}

function tidyInside(text: string): string {
  return /[^\S ]| {2}/.test(text) ? text.replace(/\s+/g, ' ') : text;
}

/** The name that the author gave on purpose. */
export function labelOf(element: Element): string {
  const { labels } = element as HTMLInputElement;
  if (!labels?.length && !element.hasAttribute('aria-label') && !element.hasAttribute('aria-labelledby')) return '';
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/);
  const root = ids && (element.getRootNode() as Document | ShadowRoot);
  const referred = ids?.flatMap(id => root?.getElementById?.(id) ?? []);
  return (
    (referred && tidy(referred.map(label => textOf(label, true)).join(' '))) ||
    tidy(element.getAttribute('aria-label') ?? '') ||
    tidy(Array.from(labels ?? [], label => textOf(label, true)).join(' '))
  );
}

/**
 * The text inside an element, or failing that what its pictures and icons are called. What a screen reader
 * announces keeps the words that are put out of sight for it, and falls back on those that are see-through.
 */
export function textOf(element: Element, announced: boolean = element.matches(ANNOUNCED)): string {
  if (SILENT.has(element.localName)) return '';
  let text = '';
  let pictures = '';
  let unseen = '';
  let root: Layer | undefined;
  const rootLayer = (): Layer => (root ??= new Layer(element));
  const isLegible = (layer: Layer | undefined): boolean => {
    if (!announced) return (layer ?? rootLayer()).showsText();
    // Looking for the background is dear, and most of a control is in one colour.
    return !layer || (!layer.hasTinyText() && (layer.style.color === rootLayer().style.color || layer.hasContrast()));
  };
  const visit = (node: Element | string, outer: Layer | undefined, concealed: boolean): void => {
    if (text.length > MAX_CHARACTERS) return;
    if (typeof node === 'string') {
      if (!/\S/.test(node) || (!concealed && isLegible(outer))) text = tidyInside(text + node);
      else if (announced && unseen.length <= MAX_CHARACTERS) unseen += ` ${node}`;
      return;
    }
    const tag = node.localName;
    if (SILENT.has(tag)) return;
    if (tag === 'title' || tag === 'desc') {
      pictures ||= node.textContent ?? '';
      return;
    }
    const style = getComputedStyle(node);
    const display = style.display;
    if (display === 'none' || style.visibility !== 'visible') return;
    const hidden =
      concealed || (announced ? style.opacity === '0' && !isAnimated(node) : isConcealed(node, style, display));
    if (hidden && !announced) return;
    pictures ||= node.getAttribute('alt') || node.getAttribute('aria-label') || node.getAttribute('title') || '';
    const gap = (display.startsWith('inline') || display === 'contents') && tag !== 'br' ? '' : ' ';
    const layer = new Layer(node, style, outer ?? rootLayer(), display);
    text += gap;
    forEachChild(node, tag, child => visit(child, layer, hidden));
    text += gap;
  };
  forEachChild(element, element.localName, child => visit(child, undefined, false));
  return (tidy(text) || tidy(pictures) || tidy(unseen)).slice(0, MAX_CHARACTERS);
}

const NAMED_BY_LABEL_ONLY = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider']);

export function nameOf(element: Element, role: string): string {
  const label = labelOf(element);
  if (label) return label.slice(0, MAX_CHARACTERS);
  const attribute = (name: string): string => tidy(element.getAttribute(name) ?? '').slice(0, MAX_CHARACTERS);
  if (role === 'button' && element instanceof HTMLInputElement) {
    return (
      attribute('alt') || attribute('value') || attribute('title') || (element.type === 'button' ? '' : element.type)
    );
  }
  return (
    (NAMED_BY_LABEL_ONLY.has(role) ? '' : textOf(element)) ||
    attribute('title') ||
    attribute('placeholder') ||
    attribute('aria-placeholder') ||
    attribute('alt') ||
    (role === 'link' ? '' : attribute('name'))
  );
}
