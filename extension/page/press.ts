// Follows a press that has landed, to tell whether the rest of the click reached the element too.
import { isDisabled } from './controls';
import { closest, elementAt, focusedElement } from './tree';
import { isRendered } from './visibility';

/** The result says whether the click was missed. `opened` says whether the press brought up a menu or the like. */
export function followPress(
  press: MouseEvent,
  element: Element,
  opened: () => boolean,
  signal: AbortSignal,
): () => boolean {
  const { clientX: x, clientY: y } = press;
  const pressed = elementAt(x, y);
  const isOwn = (outer: unknown): boolean =>
    outer === element || outer === pressed || (outer instanceof HTMLLabelElement && outer.control === element);
  const isHit = (): boolean => closest(elementAt(x, y) ?? document.documentElement, isOwn) !== null;
  const isInPlace = (): boolean =>
    [element, pressed]
      .flatMap(one => [...(one?.getClientRects() ?? [])])
      .some(({ left, right, top, bottom }) => x >= left && x <= right && y >= top && y <= bottom);
  let mouseDown: Event | undefined;
  let hitAtBlur = false;
  let release: 'unseen' | 'reached' | 'answered' | 'missed' = 'unseen';
  let clicked = false;

  /** The page acts on the press alone, and what it did is in the way of the release. */
  const wasAnswered = (): boolean => {
    if (!element.isConnected || opened()) return true;
    if (!isRendered(element)) return press.defaultPrevented || mouseDown?.defaultPrevented === true;
    // The focus moves after the handlers of the press, so a cover that came later is not their work.
    return isInPlace() && (!hitAtBlur || (focusedElement() === element && element.matches(':read-write')));
  };
  const onRelease = (event: Event): void => {
    if (release !== 'unseen') return;
    if (event.composedPath().some(isOwn) || isHit()) release = 'reached';
    else release = wasAnswered() ? 'answered' : 'missed';
  };
  const onClick = (event: Event): void => {
    clicked = true;
    if (release !== 'missed') return;
    // It would go to whatever holds both the element and the thing that took its place.
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const options = { capture: true, once: true, signal };
  addEventListener('mousedown', event => (mouseDown = event), options);
  addEventListener('blur', () => (hitAtBlur = isHit()), options);
  addEventListener('pointerup', onRelease, options);
  for (const type of ['click', 'auxclick']) addEventListener(type, onClick, options);
  return () => {
    if (release === 'missed') return element.isConnected;
    if (release === 'answered' || clicked || !element.isConnected) return false;
    // The browser sends no click to an element that was disabled, or put in anew, since the press.
    const clickIsDue = release === 'reached' && press.button === 0 && !element.matches('select, option') && !opened();
    return clickIsDue || isDisabled(element);
  };
}
