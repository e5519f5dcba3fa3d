// Finds the elements that only a script makes clickable.
import { ASK_HANDLERS, HAS_HANDLER } from '../page-world/signals';
import { roleOf } from './controls';
import { tidy } from './names';

const CONTROL_SELECTOR = 'a[href], button, input, select, textarea, [role], [onclick]';
/** A listener on one of these serves what is inside it. */
const CONTAINERS = `html, body, main, nav, header, footer, aside, form, dialog, ul, ol, table, tbody, iframe, pre,
  [role=dialog], [role=menu], [role=listbox], [role=tablist], [role=list], [role=grid], [role=tree]`;
const MAX_CHARACTERS = 300;

/** Goes by the signs that authors leave for people. */
export function looksClickable(element: Element, tag: string, pointer: boolean): boolean {
  if (!pointer && !element.hasAttribute('onclick') && element.getAttribute('tabindex') !== '0') return false;
  if (tag === 'html' || tag === 'body' || tag === 'iframe' || labelsField(element)) return false;
  if (pointer || element.hasAttribute('onclick')) return !wrapsOneControl(element);
  // Scrolling panes and code blocks take the focus too.
  return !element.hasAttribute('role') && element.childElementCount === 0 && tag !== 'pre';
}

/** Asks the page's own world, where alone its handlers can be seen. */
export function elementsWithHandlers(): Set<Element> {
  const reported = new Set<Element>();
  const note = (event: Event): void => {
    const [element] = event.composedPath();
    if (element instanceof Element) reported.add(element);
  };
  addEventListener(HAS_HANDLER, note, true);
  dispatchEvent(new Event(ASK_HANDLERS));
  removeEventListener(HAS_HANDLER, note, true);
  const controls = new Set([...reported].filter(isOneControl));
  // Of two handlers around the same words, the inner one is enough.
  for (const inner of [...controls]) {
    let outer = inner.parentElement;
    while (outer && !controls.has(outer)) outer = outer.parentElement;
    if (outer && haveSameWords(outer, inner)) controls.delete(outer);
  }
  return controls;
}

function isOneControl(element: Element): boolean {
  if (roleOf(element) || element.matches(CONTAINERS) || labelsField(element)) return false;
  if (element.querySelector('textarea, select, form, iframe, input:not([type=checkbox], [type=radio])')) return false;
  if (wordsOf(element).length > MAX_CHARACTERS || wrapsOneControl(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  const isBackdrop = width * height > (innerWidth * innerHeight) / 2;
  return width > 0 && height > 0 && !isBackdrop && element.checkVisibility({ visibilityProperty: true });
}

function labelsField(element: Element): boolean {
  return element instanceof HTMLLabelElement && element.control !== null;
}

/** A wrapper around one control adds nothing to it. */
function wrapsOneControl(element: Element): boolean {
  const inner = element.querySelector(CONTROL_SELECTOR);
  return inner !== null && roleOf(inner) !== undefined && haveSameWords(inner, element);
}

export function haveSameWords(one: Element, other: Element): boolean {
  return wordsOf(one) === wordsOf(other);
}

function wordsOf(element: Element): string {
  return tidy(element.textContent ?? '');
}
