// What a control is called. Unlike the standard accessible name, this never takes in the value of
// a field inside the label, which could be a secret.
import { forEachChild } from './tree';

const SILENT = new Set(['input', 'textarea', 'select', 'script', 'style', 'noscript']);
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
    (referred && tidy(referred.map(textOf).join(' '))) ||
    tidy(element.getAttribute('aria-label') ?? '') ||
    tidy(Array.from(labels ?? [], textOf).join(' '))
  );
}

/** The text inside an element, or failing that what its pictures and icons are called. */
export function textOf(element: Element): string {
  let text = '';
  let pictures = '';
  const visit = (node: Element | string): void => {
    if (text.length > MAX_CHARACTERS) return;
    if (typeof node === 'string') {
      text = tidyInside(text + node);
      return;
    }
    const tag = node.localName;
    if (SILENT.has(tag)) return;
    if (tag === 'title' || tag === 'desc') {
      pictures ||= node.textContent ?? '';
      return;
    }
    const { display, visibility } = getComputedStyle(node);
    if (display === 'none' || visibility !== 'visible') return;
    pictures ||= node.getAttribute('alt') || node.getAttribute('aria-label') || node.getAttribute('title') || '';
    const gap = (display.startsWith('inline') || display === 'contents') && tag !== 'br' ? '' : ' ';
    text += gap;
    forEachChild(node, tag, visit);
    text += gap;
  };
  if (!SILENT.has(element.localName)) forEachChild(element, element.localName, visit);
  return (text.trim() ? tidy(text) : tidy(pictures)).slice(0, MAX_CHARACTERS);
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
