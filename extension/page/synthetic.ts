// Untrusted stand-ins for real input, where the debugger cannot attach.
import type { MouseButton, Point } from '../protocol.gen';
import { defaultButton } from './locate';
import { closest, elementAt, focusedElement, queryAll } from './tree';
import { isRendered } from './visibility';

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
const BUTTONS = { left: [0, 'click'], middle: [1, 'auxclick'], right: [2, 'contextmenu'] } as const;
const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };

let hovered: Element | null = null;
/** Set while the button is down. `carried` is for HTML drag and drop. */
let held: { carried?: { source: Element; transfer: DataTransfer } } | undefined;

function pointer(element: Element, type: string, { x, y }: Point, more: MouseEventInit = {}): boolean {
  const bubbles = !/enter|leave/.test(type);
  const init = { ...BUBBLING, bubbles, clientX: x, clientY: y, buttons: held ? 1 : 0, ...more };
  const isMouse = type.startsWith('mouse') || type === 'dblclick';
  return element.dispatchEvent(
    isMouse ? new MouseEvent(type, init) : new PointerEvent(type, { ...init, pointerType: 'mouse', isPrimary: true }),
  );
}

function dragEvent(element: Element, type: string, dataTransfer: DataTransfer, point?: Point): boolean {
  return element.dispatchEvent(
    new DragEvent(type, { ...BUBBLING, dataTransfer, clientX: point?.x, clientY: point?.y }),
  );
}

export function syntheticMove(point: Point): void {
  const hit = elementAt(point.x, point.y);
  if (!hit) return;
  if (held?.carried) {
    for (const type of ['dragenter', 'dragover']) dragEvent(hit, type, held.carried.transfer, point);
    return;
  }
  if (hit !== hovered) {
    if (hovered) for (const type of ['pointerout', 'mouseout', 'mouseleave']) pointer(hovered, type, point);
    for (const type of ['pointerover', 'pointerenter', 'mouseover', 'mouseenter']) pointer(hit, type, point);
    hovered = hit;
  }
  for (const type of ['pointermove', 'mousemove']) pointer(hit, type, point);
}

export function syntheticClick(point: Point, which: MouseButton, count: number): void {
  syntheticMove(point);
  const hit = elementAt(point.x, point.y);
  if (!hit) return;
  const [button, last] = BUTTONS[which];
  for (let detail = 1; detail <= count; detail++) {
    const send = (type: string): boolean => pointer(hit, type, point, { button, detail });
    send('pointerdown');
    if (send('mousedown')) (closest(hit, outer => outer.matches(FOCUSABLE)) as HTMLElement | null)?.focus();
    for (const type of ['pointerup', 'mouseup', last]) send(type);
    if (detail === 2 && which === 'left') send('dblclick');
  }
}

export function syntheticHold(point: Point): void {
  held = undefined;
  syntheticMove(point);
  const hit = elementAt(point.x, point.y);
  if (!hit) return;
  held = {};
  pointer(hit, 'pointerdown', point);
  const source = pointer(hit, 'mousedown', point) && closest(hit, outer => (outer as HTMLElement).draggable);
  const transfer = new DataTransfer();
  if (source && dragEvent(source, 'dragstart', transfer, point)) held.carried = { source, transfer };
}

export function syntheticRelease(point: Point, drop: boolean): void {
  const hit = elementAt(point.x, point.y) ?? document.documentElement;
  const carried = held?.carried;
  held = undefined;
  if (carried) {
    if (drop) syntheticDrop(hit, carried.transfer, point);
    dragEvent(carried.source, 'dragend', carried.transfer, point);
  } else {
    for (const type of ['pointerup', 'mouseup']) pointer(hit, type, point);
  }
}

/** An element accepts a drop by cancelling `dragover`. */
export function syntheticDrop(element: Element, transfer: DataTransfer, point?: Point): boolean {
  dragEvent(element, 'dragenter', transfer, point);
  const accepted = !dragEvent(element, 'dragover', transfer, point);
  dragEvent(element, accepted ? 'drop' : 'dragleave', transfer, point);
  return accepted;
}

export function syntheticWheel({ x, y }: Point, by: Point): void {
  const hit = elementAt(x, y);
  const event = new WheelEvent('wheel', { ...BUBBLING, clientX: x, clientY: y, deltaX: by.x, deltaY: by.y });
  if (!hit?.dispatchEvent(event)) return;
  closest(hit, area => {
    const { scrollLeft, scrollTop } = area;
    area.scrollBy({ left: by.x, top: by.y, behavior: 'instant' });
    return area.scrollLeft !== scrollLeft || area.scrollTop !== scrollTop;
  });
}

export function syntheticInsert(text: string): void {
  document.execCommand('insertText', false, text);
}

/** `text` is what the key writes, if anything. */
export function syntheticKey(init: KeyboardEventInit, text: string): void {
  const element = focusedElement() ?? document.body;
  const send = (type: string): boolean => element.dispatchEvent(new KeyboardEvent(type, { ...BUBBLING, ...init }));
  if (send('keydown') && (!text || send('keypress'))) {
    if (init.key === 'Enter') enter(element);
    else if (init.key === 'Tab') tab(element, init.shiftKey ? -1 : 1);
    else if (init.key === 'Delete') document.execCommand('forwardDelete');
    else if (init.key === 'Backspace') document.execCommand('delete');
    else if (init.key === 'a' && (init.ctrlKey || init.metaKey)) document.execCommand('selectAll');
    else if (text === ' ' && element.matches('button, summary, [type=checkbox], [type=radio]'))
      (element as HTMLElement).click();
    else if (text) syntheticInsert(text);
  }
  send('keyup');
}

function enter(element: Element): void {
  if (element instanceof HTMLElement && element.matches('a, button, summary, [type=submit], [type=button]')) {
    element.click();
  } else if (!(element instanceof HTMLInputElement)) {
    document.execCommand(element instanceof HTMLTextAreaElement ? 'insertLineBreak' : 'insertParagraph');
  } else if (element.form) {
    const button = defaultButton(element.form);
    if (button) button.click();
    else HTMLFormElement.prototype.requestSubmit.call(element.form);
  }
}

function tab(from: Element, step: number): void {
  const stops = queryAll(FOCUSABLE).filter(stop => !stop.matches(':disabled, [tabindex="-1"]') && isRendered(stop));
  (stops[stops.indexOf(from) + step] as HTMLElement | undefined)?.focus();
}
