// Walks one document and lists what a person can see, in reading order. The host does the wording.
import { ProblemError } from '../problem';
import type { Control, PageNode, ReadPageParams } from '../protocol.gen';
import { hasValue, roleOf, safeValueOf, statesOf } from './controls';
import { contentOrigin, documentUrl, type FrameElement, isFrame, type Place, placeOf } from './frames';
import { forgetCollected, idOf } from './ids';
import { select } from './locate';
import { nameOf, tidy } from './names';
import { isSecret } from './secrets';
import { closest, forEachChild, parentOf } from './tree';
import { isConcealed, Legibility } from './visibility';

const MAX_ELEMENTS = 300_000;
const MAX_CHARACTERS = 8_000_000;
const MAX_DEPTH = 600;
const MAX_MS = 5000;
/** A row with more text than this lays out a page. */
const MAX_ROW_CHARACTERS = 1500;

const SKIPPED = new Set('script style noscript template head title desc defs symbol datalist'.split(' '));
/** Their children are a value, or a fallback that is not drawn. */
const LEAVES = new Set('input textarea select img video audio canvas progress meter'.split(' '));
const MARKUP_ATTRIBUTES = /^(id|class|name|type|role|href|for|alt|title|placeholder|action|aria-.*|data-testid)$/;
const CONTROL_SELECTOR = 'a[href], button, input, select, textarea, [role], [onclick]';

export interface Reading {
  url: string;
  title: string;
  nodes: PageNode[];
  cut: boolean;
  /** `node` is the index of the `frame` node that the service worker fills in. */
  frames: { node: number; place: Place; origin: ReturnType<typeof contentOrigin> }[];
}

interface Surroundings {
  depth: number;
  concealed: boolean;
  /** A control or a pointer cursor lies further out, so a pointer cursor here means nothing new. */
  clickable: boolean;
}

export function read(params: Omit<ReadPageParams, 'tabId'>): Reading {
  if (document.contentType === 'application/pdf' && window === top) {
    throw new ProblemError('restrictedPage', 'This tab shows a PDF, which has no page text.', 'Use page_screenshot.');
  }
  forgetCollected();
  const walk = new Walk(params);
  for (const root of params.selector === null ? [document.documentElement] : regions(params.selector)) {
    const concealed = closest(root, outer =>
      isConcealed(outer, getComputedStyle(outer), getComputedStyle(outer).display),
    );
    if (root) walk.element(root, { depth: 0, concealed: concealed !== null, clickable: false });
    walk.breakLine();
  }
  walk.flush();
  return { url: documentUrl(), title: document.title, nodes: walk.nodes, cut: walk.cut, frames: walk.frames };
}

function regions(selector: string): Element[] {
  const matches = new Set(select(selector).filter(element => element.checkVisibility()));
  if (!matches.size) {
    throw new ProblemError('notFound', 'Nothing visible matches the selector.', 'Take a snapshot without it.');
  }
  return [...matches].filter(element => {
    const parent = parentOf(element);
    return !parent || !closest(parent, outer => matches.has(outer));
  });
}

class Walk {
  readonly nodes: PageNode[] = [];
  readonly frames: Reading['frames'] = [];
  cut = false;
  #text = '';
  #characters = 0;
  #elements = 0;
  #exhausted = false;
  readonly #deadline = performance.now() + MAX_MS;
  readonly #legibility = new Legibility();
  readonly #params: Omit<ReadPageParams, 'tabId'>;

  constructor(params: Omit<ReadPageParams, 'tabId'>) {
    this.#params = params;
  }

  element(element: Element, outer: Surroundings): void {
    const tag = element.localName;
    if (SKIPPED.has(tag) || this.#overLimit(outer.depth)) return;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === 'none') return;
    const block = tag === 'br' || !(display.startsWith('inline') || display === 'contents' || display === 'ruby');
    const concealed = outer.concealed || isConcealed(element, style, display);
    const pointer = !outer.clickable && style.cursor === 'pointer';
    const role = roleOf(element, tag) ?? (isScripted(element, tag, pointer) ? 'button' : undefined);
    // Styled fields are often a see-through input over a drawing.
    const field = tag === 'input' || tag === 'select';
    const listed = role && (field ? !outer.concealed : !concealed) && style.visibility === 'visible';
    const opening = listed ? { control: this.#control(element, role) } : concealed ? undefined : partOf(element, tag);
    const marked = this.#params.markup && (listed || !concealed);

    if (block) this.breakLine();
    if (marked) this.#push({ tag: startTag(element, tag) });
    if (opening) this.#push(opening);
    if (tag === 'iframe' || tag === 'frame') {
      if (!concealed && isFrame(element) && style.visibility === 'visible') this.#frame(element);
    } else if (tag === 'img') {
      const alt = tidy(element.getAttribute('alt') ?? '');
      if (alt && !concealed && style.visibility === 'visible') this.#push({ image: alt });
    } else if (
      !LEAVES.has(tag) &&
      !(block && style.contentVisibility === 'hidden') &&
      !(role && hasValue(role) && isSecret(element))
    ) {
      const clickable = outer.clickable || pointer || role !== undefined;
      this.#children(element, tag, style, { depth: outer.depth + 1, concealed, clickable });
    }
    if (opening) this.#push('end');
    if (marked && tag !== 'input' && tag !== 'img' && tag !== 'br') this.#push({ tag: `</${tag}>` });
    if (block) this.breakLine();
  }

  breakLine(): void {
    this.#text += '\n';
  }

  flush(): void {
    if (this.#text) this.nodes.push({ text: this.#text });
    this.#text = '';
  }

  #children(element: Element, tag: string, style: CSSStyleDeclaration, inner: Surroundings): void {
    let legible: boolean | undefined;
    forEachChild(element, tag, child => {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE) return this.element(child as Element, inner);
      if (type !== Node.TEXT_NODE || inner.concealed) return;
      const data = (child as Text).data;
      if (/\S/.test(data)) {
        legible ??= this.#legibility.allows(element, style);
        if (!legible) return;
      }
      const room = MAX_CHARACTERS - this.#characters;
      if (data.length > room) this.cut = true;
      const text = data.slice(0, room);
      this.#characters += text.length;
      const keepsSpace = /\n|\s\s/.test(text) && style.whiteSpaceCollapse !== 'collapse';
      this.#text += keepsSpace ? text : text.replace(/\s+/g, ' ');
    });
  }

  #control(element: Element, role: string): Control {
    const name = nameOf(element, role);
    const control: Control = { element: idOf(element, role, name), role, name };
    control.states = statesOf(element, role) || undefined;
    // An editor's content is walked like any text.
    if (hasValue(role) && !(element as HTMLElement).isContentEditable) {
      control.value = safeValueOf(element)?.slice(0, MAX_CHARACTERS - this.#characters) || undefined;
      this.#characters += control.value?.length ?? 0;
    }
    if (element instanceof HTMLSelectElement) {
      control.options = [...element.options].filter(({ hidden }) => !hidden).map(({ label }) => label);
    }
    if (this.#params.bounds) {
      const { x, y, width, height } = element.getBoundingClientRect();
      control.bounds = { x, y, width, height };
    }
    return control;
  }

  #frame(frame: FrameElement): void {
    if (frame.clientWidth <= 1 || frame.clientHeight <= 1) return;
    this.#push({ frame: null });
    this.frames.push({ node: this.nodes.length - 1, place: placeOf(frame), origin: contentOrigin(frame) });
  }

  #overLimit(depth: number): boolean {
    if (++this.#elements % 1024 === 0) {
      this.#exhausted ||= this.#elements > MAX_ELEMENTS || performance.now() > this.#deadline;
    }
    const over = this.#exhausted || depth > MAX_DEPTH;
    this.cut ||= over;
    return over;
  }

  #push(node: PageNode): void {
    this.flush();
    this.nodes.push(node);
  }
}

/** Listeners cannot be seen from here, so this goes by the signs that authors leave for people. */
function isScripted(element: Element, tag: string, pointer: boolean): boolean {
  if (!pointer && !element.hasAttribute('onclick') && element.getAttribute('tabindex') !== '0') return false;
  if (tag === 'html' || tag === 'body' || tag === 'iframe') return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (pointer || element.hasAttribute('onclick')) {
    // A wrapper around one control adds nothing to it.
    const inner = element.querySelector(CONTROL_SELECTOR);
    return !inner || !roleOf(inner) || inner.textContent?.trim() !== element.textContent?.trim();
  }
  // Scrolling panes and code blocks take the focus too.
  return !element.hasAttribute('role') && element.childElementCount === 0 && tag !== 'pre';
}

function partOf(element: Element, tag: string): PageNode | undefined {
  const role = element.getAttribute('role');
  if (role === 'heading')
    return { heading: Math.min(6, Math.max(1, Number.parseInt(element.ariaLevel ?? '', 10) || 2)) };
  if (tag.length === 2 && /^h[1-6]$/.test(tag)) return { heading: Number(tag[1]) };
  if (tag === 'td' || tag === 'th' || (role && /cell$|^(column|row)header$/.test(role))) return 'cell';
  if (tag === 'tr' || role === 'row') {
    const layout = element.querySelector('table') || tidy(element.textContent ?? '').length > MAX_ROW_CHARACTERS;
    return layout ? undefined : 'row';
  }
  if (tag === 'pre') return 'preformatted';
  if (tag === 'main' || role === 'main') return 'main';
  if (tag === 'dialog' || role === 'dialog' || role === 'alertdialog') return 'dialog';
  return undefined;
}

function startTag(element: Element, tag: string): string {
  const attributes = element
    .getAttributeNames()
    .filter(name => MARKUP_ATTRIBUTES.test(name))
    .map(name => {
      const value = tidy(element.getAttribute(name) ?? '').slice(0, 300);
      return ` ${name}="${value.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}"`;
    });
  return `<${tag}${attributes.join('')}>`;
}
