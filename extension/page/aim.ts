// Finds the point where a click reaches its target, or what is in the way.
import type { Obstacle, Point, Target } from '../protocol.gen';
import { mayDropInput, watchAction, watchedElement } from './changes';
import { describe, isDisabled } from './controls';
import { contentOrigin, findPlace, isFrame, type Place, placeOf } from './frames';
import { confirm, controlAround } from './locate';
import { closest, elementAt, queryAll } from './tree';
import { isRendered } from './visibility';

export interface AimOptions {
  scrollIntoView: boolean;
  force?: boolean;
  evenIfDisabled?: boolean;
}

export type Aim = { point: Point; mayDropInput?: boolean } | { obstacle: Obstacle };

/** Fractions of a box's width and height, the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
] as const;
/** Longer than a frame, so that two equal samples mean that nothing moves. */
const STILL_MS = 30;
const OWN_DESTINATION = 'a[href], button, input, select, textarea, label[for], area, iframe, frame, object, embed';

const samples = new WeakMap<Element, Point & { at: number }>();

/** A successful aim also starts watching for the click. */
export function aim(target: Target, { scrollIntoView, force = false, evenIfDisabled }: AimOptions): Aim {
  const element = confirm(target);
  if (!isRendered(element)) return { obstacle: 'hidden' };
  if (!force && !evenIfDisabled && isDisabled(element)) return { obstacle: 'disabled' };
  const accepts = (hit: Element): boolean =>
    reaches(hit, element) || (force && !closest(hit, outer => outer.matches(OWN_DESTINATION)));
  let found = pointOn(element, accepts);
  const mustScroll = scrollIntoView && 'obstacle' in found;
  // A frame cannot tell whether the page around it shows the element.
  if (scrollIntoView && window !== top) reveal(element, 'nearest');
  if (mustScroll) {
    reveal(element, 'center');
    found = pointOn(element, accepts);
  }
  if ('obstacle' in found) return found;
  // The browser routes a click by the last frame that it drew, so a scroll must be drawn first.
  const restless = mustScroll || window !== top || isAnimated(element);
  if (!hasRested(element, found.point, restless && !force)) return { obstacle: 'moving' };
  watchAction(element, { acceptsClickOn: accepts });
  return { ...found, mayDropInput: mayDropInput() };
}

/** Starts watching for a click on what is at the point now. */
export function aimAt({ x, y }: Point): Aim {
  const hit = elementAt(x, y);
  if (!hit) return { obstacle: 'outOfView' };
  const element = controlAround(hit);
  if (isDisabled(element)) return { obstacle: 'disabled' };
  watchAction(element, { acceptsClickOn: later => later === hit || reaches(later, element) });
  return { point: { x, y }, mayDropInput: mayDropInput() };
}

/** With an offset, the drop is meant to land beside the element, on whatever is there. */
export function aimDrop(target: Target, offset: Point, scroll: boolean): Aim {
  const element = confirm(target);
  if (!isRendered(element)) return { obstacle: 'hidden' };
  if (scroll) reveal(element, 'center');
  if (!offset.x && !offset.y) {
    const inside = (hit: Element, outer: Element | undefined): boolean => closest(hit, one => one === outer) !== null;
    const found = pointOn(element, hit => inside(hit, element) || inside(hit, watchedElement()));
    // What lies over a place that a pane has scrolled away is no cover.
    return 'obstacle' in found && !scroll && isClipped(element) ? { obstacle: 'outOfView' } : found;
  }
  const box = element.getBoundingClientRect();
  const point = { x: box.x + box.width / 2 + offset.x, y: box.y + box.height / 2 + offset.y };
  return elementAt(point.x, point.y) ? { point } : { obstacle: 'outOfView' };
}

function isClipped(element: Element): boolean {
  const box = element.getBoundingClientRect();
  const cuts = (outer: Element): boolean => {
    const { left, right, top, bottom } = outer.getBoundingClientRect();
    const outside = box.right <= left || box.left >= right || box.bottom <= top || box.top >= bottom;
    return outside && getComputedStyle(outer).overflow !== 'visible';
  };
  return closest(element, cuts) !== null;
}

/** Carries a point in a child frame out into this document. */
export function aimThroughFrame(place: Place, inner: Point): Aim {
  const frames = queryAll('iframe, frame').filter(isFrame);
  const frame = findPlace(
    frames.map(element => ({ element, place: placeOf(element) })),
    place,
  )?.element;
  if (!frame || !isRendered(frame)) return { obstacle: 'hidden' };
  const { x, y, scale } = contentOrigin(frame);
  const point = { x: x + inner.x * scale, y: y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  if (!hit) return { obstacle: 'outOfView' };
  if (hit !== frame) return { obstacle: { coveredBy: describe(hit) } };
  return hasRested(frame, point, true) ? { point } : { obstacle: 'moving' };
}

export function reveal(element: Element, block: ScrollLogicalPosition): void {
  element.scrollIntoView({ block, inline: block, behavior: 'instant' });
}

export function pointOn(element: Element, accepts: (hit: Element) => boolean): Aim {
  let cover: Element | undefined;
  // A label is as good as its field, and a link's box can be empty when its content floats.
  const surfaces = [element, ...((element as HTMLInputElement).labels ?? []), ...[...element.children].slice(0, 3)];
  for (const box of surfaces.flatMap(surface => [...surface.getClientRects()])) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      if (hit && accepts(hit)) return { point };
      cover ??= hit ?? undefined;
    }
  }
  return { obstacle: cover ? { coveredBy: describe(cover) } : 'outOfView' };
}

/** A link or button inside the target would take the click somewhere that nobody permitted. */
export function reaches(hit: Element, element: Element): boolean {
  const isTarget = (outer: Element): boolean =>
    outer === element || (outer instanceof HTMLLabelElement && outer.control === element);
  const first = closest(hit, outer => isTarget(outer) || outer.matches(OWN_DESTINATION));
  return first !== null && (isTarget(first) || first === (element as HTMLLabelElement).control);
}

/** Scripts that animate do so through inline styles, and leave no other trace. */
function isAnimated(element: Element): boolean {
  const moves = (outer: Element): boolean =>
    outer.getAnimations().some(({ playState }) => playState === 'running') ||
    /(^|[\s;])(transform|translate|left|top):/.test(outer.getAttribute('style') ?? '');
  return closest(element, moves) !== null;
}

/** Once an element is in doubt, it must show at the same point twice. */
function hasRested(element: Element, point: Point, inDoubt: boolean): boolean {
  const now = performance.now();
  const last = samples.get(element);
  const recent = last && now - last.at < 2000 ? last : undefined;
  if (!recent && !inDoubt) return true;
  if (recent && Math.hypot(recent.x - point.x, recent.y - point.y) < 0.5) return now - recent.at >= STILL_MS;
  samples.set(element, { ...point, at: now });
  return false;
}
