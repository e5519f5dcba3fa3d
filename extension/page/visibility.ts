// Tells what a person can see from what is only in the DOM.
import { parentOf } from './tree';

const TRANSPARENT = /^rgba\(.*, 0\)$/;
const NOTHING_LEFT = /^(rect\([01]px, [01]px, [01]px, [01]px\)|inset\((50|100)%\))$/;

export function isRendered(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
}

/** Laid out, but see-through, clipped away or pushed off the page, with all that it holds. */
export function isConcealed(element: Element, style: CSSStyleDeclaration, display: string): boolean {
  // A fade-in does not advance in a background tab.
  if (style.opacity === '0') return element.getAnimations().length === 0;
  // What is lifted out of the flow is never inline.
  if (display === 'inline' || display === 'contents') return false;
  const position = style.position;
  const lifted = position === 'absolute' || position === 'fixed';
  const clips = style.overflowY !== 'visible';
  if ((!lifted && !clips) || element === document.body || element === document.documentElement) return false;
  if (NOTHING_LEFT.test(style.clip) || NOTHING_LEFT.test(style.clipPath)) return true;
  const box = element.getBoundingClientRect();
  if (clips && (box.width <= 1 || box.height <= 1)) return !holdsEscapee(element);
  const offPage = box.bottom + scrollY < 0 || (box.right + scrollX < 0 && style.direction === 'ltr');
  return lifted && offPage && !isScrolledAway(element);
}

/** Dialogs often hang, fixed, in a container of no size. */
function holdsEscapee(element: Element): boolean {
  return [...element.querySelectorAll<HTMLElement>('*')].some(inner => {
    const { position } = getComputedStyle(inner);
    const escapes = position === 'fixed' || (position === 'absolute' && !element.contains(inner.offsetParent));
    return escapes && isRendered(inner);
  });
}

function isScrolledAway(element: Element): boolean {
  for (let parent = parentOf(element); parent && parent !== document.scrollingElement; parent = parentOf(parent)) {
    if (parent.scrollTop || parent.scrollLeft) return true;
  }
  return false;
}

/** An element, on top of the ancestors that are drawn behind it. */
export interface Layer {
  element: Element;
  style: CSSStyleDeclaration;
  below: Layer | null;
  /** The nearest background colour, once it is known. */
  background: string | undefined;
}

export function layerOf(element: Element | null): Layer | null {
  return (
    element && { element, style: getComputedStyle(element), below: layerOf(parentOf(element)), background: undefined }
  );
}

/** Judges an element's own text. Make one for each walk. */
export class Legibility {
  readonly #usualColor = getComputedStyle(document.body ?? document.documentElement).color;
  readonly #canvas = window === top && !matchMedia('(prefers-color-scheme: dark)').matches ? 'rgb(255, 255, 255)' : '';

  allows(layer: Layer): boolean {
    const { element, style } = layer;
    if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < 2) return false;
    const color = style.color;
    if (color === this.#usualColor) return true;
    // Gradient headings are transparent text over a background that is clipped to it.
    if (TRANSPARENT.test(color)) return style.backgroundClip === 'text' || element instanceof SVGElement;
    return color !== this.#background(layer) || mayLieOnPicture(layer);
  }

  #background(layer: Layer | null): string {
    if (!layer) return this.#canvas;
    if (layer.background === undefined) {
      const own = layer.style.backgroundColor;
      layer.background = TRANSPARENT.test(own) ? this.#background(layer.below) : own;
    }
    return layer.background;
  }
}

function mayLieOnPicture({ style, below }: Layer): boolean {
  if (style.position !== 'static' || style.backgroundImage !== 'none') return true;
  return below !== null && TRANSPARENT.test(style.backgroundColor) && mayLieOnPicture(below);
}
