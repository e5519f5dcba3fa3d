// Scrolls the page or an area in it, and measures how far that went.
import type { Motion, Point, Scrolled, Target } from '../protocol.gen';
import { confirm } from './locate';
import { closest, elementAt, queryAll } from './tree';
import { refusal } from './typing';
import { isRendered } from './visibility';

const REST_FRAMES = 3;
const MAX_SETTLE_MS = 2000;

let scrolling: { area: Element; from: Point } | undefined;

/** A wheel is not turned here: the result is where to turn it. */
export function startScroll(target: Target, motion: Motion, smooth: boolean): Point {
  const element = target.element ? confirm(target) : undefined;
  if (element && !isRendered(element)) throw refusal(element, 'is not visible', 'Open whatever holds it.');
  const behavior = smooth ? 'smooth' : 'instant';
  const step = motion === 'intoView' ? { x: 0, y: 1 } : 'by' in motion ? motion.by : motion.wheel;
  const scrolls = (area: Element): boolean => canScroll(area, step) && !(motion === 'intoView' && area === element);
  const area = element ? (closest(element, scrolls) ?? wholePage()) : mainArea(scrolls);
  scrolling = { area, from: positionOf(area) };
  if (motion === 'intoView') element?.scrollIntoView({ block: 'center', inline: 'nearest', behavior });
  else if ('by' in motion) area.scrollBy({ left: step.x, top: step.y, behavior });
  else element?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const page = new DOMRect(0, 0, innerWidth, innerHeight);
  const box = (element ?? area) === wholePage() ? page : (element ?? area).getBoundingClientRect();
  return {
    x: (Math.max(box.left, 0) + Math.min(box.right, page.right)) / 2,
    y: (Math.max(box.top, 0) + Math.min(box.bottom, page.bottom)) / 2,
  };
}

/** Frames must pass in any case: the page hears of a scroll, and loads more, only when it is drawn. */
export async function finishScroll(): Promise<Scrolled> {
  const { area, from } = scrolling ?? { area: wholePage(), from: positionOf(wholePage()) };
  scrolling = undefined;
  const deadline = performance.now() + MAX_SETTLE_MS;
  let to = positionOf(area);
  for (let still = 0; still < REST_FRAMES && !document.hidden && performance.now() < deadline; ) {
    await new Promise(drawn => {
      requestAnimationFrame(drawn);
      setTimeout(drawn, 100);
    });
    const now = positionOf(area);
    still = now.x === to.x && now.y === to.y ? still + 1 : 0;
    to = now;
  }
  // The sizes are rounded, so at a fractional scale the end can seem a pixel beyond reach.
  const endOf = (range: number, at: number): number => (Math.abs(range - at) <= 1 ? at : range);
  const end = {
    x: endOf(area.scrollWidth - area.clientWidth, to.x),
    y: endOf(area.scrollHeight - area.clientHeight, to.y),
  };
  return { from, to, end };
}

function wholePage(): Element {
  return document.scrollingElement ?? document.documentElement;
}

function positionOf(area: Element): Point {
  return { x: Math.round(area.scrollLeft), y: Math.round(area.scrollTop) };
}

function canScroll(area: Element, step: Point): boolean {
  const across = Math.abs(step.x) > Math.abs(step.y);
  if ((across ? area.scrollWidth - area.clientWidth : area.scrollHeight - area.clientHeight) < 2) return false;
  return area === wholePage() || /auto|scroll/.test(getComputedStyle(area)[across ? 'overflowX' : 'overflowY']);
}

/** An app keeps the page itself still, and scrolls a pane or a dialog. */
function mainArea(scrolls: (area: Element) => boolean): Element {
  if (scrolls(wholePage())) return wholePage();
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  const size = (area: Element): number => area.clientWidth * area.clientHeight;
  const largest = (): Element | undefined =>
    queryAll('*')
      .filter(scrolls)
      .sort((one, other) => size(other) - size(one))[0];
  return (middle && closest(middle, scrolls)) ?? largest() ?? wholePage();
}
