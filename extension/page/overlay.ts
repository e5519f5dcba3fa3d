// The border and buttons on a claimed tab. They last as long as the service worker's port, and keep
// out of the way of reading, aiming and screenshots.
import { OVERLAY_PORT, type OverlayMessage, type OverlayView, type Press } from '../messages';
import type { Point } from '../protocol.gen';
import { t } from '../ui/i18n';
import styles from './overlay.css?inline';

/** Values of `place-items`, the usual one first. */
const PILL_PLACES = ['end center', 'end end', 'end start', 'start center'];
const BANNER_PLACES = ['start center', 'end center'];
const AIM_MS = 2000;
const MAX_AIMS = 16;

let overlay: Overlay | undefined;
/** Kept while there is no overlay too: it can appear between the aim and the click. */
let aims: (Point & { at: number })[] = [];

export function isOverlay(node: Node): boolean {
  return node === overlay?.host;
}

/** Moves the buttons away from a point where the agent may be about to click. */
export function makeWayFor(point: Point): void {
  aims = [...aims.slice(1 - MAX_AIMS), { ...point, at: performance.now() }];
  overlay?.dodge();
}

export function expectOverlay(): void {
  if (!chrome.runtime.onConnect.hasListener(serve)) chrome.runtime.onConnect.addListener(serve);
}

function serve(port: chrome.runtime.Port): void {
  if (port.name !== OVERLAY_PORT) return;
  const tell = (message: OverlayMessage): void => port.postMessage(message);
  overlay?.remove();
  const own = new Overlay(press => tell({ press }));
  overlay = own;
  port.onDisconnect.addListener(() => own.remove());
  port.onMessage.addListener(async (view: OverlayView) => {
    own.show(view);
    if (!view.hidden) return;
    if (view.awaitDrawing) await drawn();
    tell({ hidden: view.serial });
  });
}

/** The second frame proves that the first was drawn. A hidden tab draws only when it is captured. */
async function drawn(): Promise<void> {
  if (!document.hidden) await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}

class Overlay {
  readonly host = document.createElement('div');
  readonly #frame = part('div', 'frame');
  readonly #card = part('div', 'card');
  readonly #onPress: (press: Press) => void;
  readonly #life = new AbortController();
  #places = PILL_PLACES;
  #words = '';
  #mountDue = false;

  constructor(onPress: (press: Press) => void) {
    this.#onPress = onPress;
    const root = this.host.attachShadow({ mode: 'closed' });
    // A constructed sheet is exempt from the page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    this.#frame.popover = 'manual';
    this.#frame.append(this.#card);
    root.append(this.#frame);
    // Pressing a button must not take the focus from the page's field.
    this.#card.addEventListener('mousedown', event => event.preventDefault());

    const observer = new MutationObserver(() => this.#mountSoon());
    observer.observe(document, { subtree: true, childList: true, attributeFilter: ['open'] });
    this.#life.signal.addEventListener('abort', () => observer.disconnect());
    // A page in the back-forward cache is not told that its port has closed.
    addEventListener('pagehide', event => event.isTrusted && this.remove(), { signal: this.#life.signal });
  }

  show({ client, request, hidden }: OverlayView): void {
    this.#frame.hidden = hidden;
    const words = JSON.stringify([client, request]);
    if (words !== this.#words) {
      this.#words = words;
      this.#fill(client ?? t('extensionName'), request);
    }
    this.#mount();
    this.dodge();
  }

  remove(): void {
    this.#life.abort();
    this.host.remove();
  }

  /** Goes to a place that is clear of the recent aims, giving up the oldest first if there is none. */
  dodge(): void {
    const recent = aims.filter(({ at }) => performance.now() - at < AIM_MS);
    const { style } = this.#frame;
    this.#card.style.pointerEvents = '';
    if (!recent.length) return;
    for (; recent.length; recent.shift()) {
      for (const place of [style.placeItems, ...this.#places]) {
        style.placeItems = place;
        const { left, right, top, bottom } = this.#card.getBoundingClientRect();
        if (!recent.some(({ x, y }) => x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1)) return;
      }
    }
    // In a tiny window there is nowhere to go, so clicks pass through for a moment.
    this.#card.style.pointerEvents = 'none';
    setTimeout(() => this.dodge(), AIM_MS);
  }

  #fill(holder: string, request: string | null): void {
    const asking = request !== null;
    const words = part('div', 'words');
    words.role = asking ? 'alert' : 'status';
    words.append(text('title', asking ? t('overlayAsking', holder) : t('overlayWorking', holder)));
    if (asking) words.append(text('reason', request));
    const buttons = (asking ? (['stop', 'done'] as const) : (['stop'] as const)).map(name =>
      this.#button(name, asking),
    );
    this.#card.classList.toggle('asking', asking);
    this.#card.replaceChildren(words, ...(asking ? [this.#mover()] : []), ...buttons);
    this.#places = asking ? BANNER_PLACES : PILL_PLACES;
    this.#frame.style.placeItems = this.#places[0] ?? '';
  }

  /** The keyboard reaches it only while the agent waits, and so sends no keys of its own. */
  #button(button: Press['button'], byKeyboard: boolean): HTMLElement {
    const element = part('button', '');
    element.dataset.text = button === 'stop' ? t('stop') : t('overlayDone');
    element.tabIndex = byKeyboard ? 0 : -1;
    element.addEventListener('click', ({ isTrusted, detail, clientX, clientY }) => {
      if (isTrusted && (detail > 0 || byKeyboard)) this.#onPress({ button, x: clientX, y: clientY, at: Date.now() });
    });
    return element;
  }

  /** The banner may cover just what the user was asked to do. */
  #mover(): HTMLElement {
    const element = part('button', 'mover');
    element.title = t('overlayMove');
    element.ariaLabel = element.title;
    element.addEventListener('click', () => {
      const { style } = this.#frame;
      style.placeItems = BANNER_PLACES.find(place => place !== style.placeItems) ?? '';
    });
    return element;
  }

  /** Not at once: a page that removes it at once in turn would hang. */
  #mountSoon(): void {
    if (this.#mountDue) return;
    this.#mountDue = true;
    setTimeout(() => {
      this.#mountDue = false;
      this.#mount();
    }, 100);
  }

  #mount(): void {
    // Everything outside a modal dialog is inert.
    const modal = [...document.getElementsByTagName('dialog')].findLast(dialog => dialog.matches(':modal'));
    const parent = modal ?? document.documentElement;
    if (this.#life.signal.aborted || !parent) return;
    if (this.host.parentNode !== parent) parent.append(this.host);
    this.#frame.togglePopover(true);
  }
}

function part(tag: 'div' | 'button', className: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className });
}

function text(className: string, words: string): HTMLElement {
  const element = part('div', className);
  element.dataset.text = words;
  return element;
}
