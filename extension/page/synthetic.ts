// Untrusted stand-ins for real input, where the debugger cannot attach.
import type { MouseButton } from '../protocol.gen';
import type { Point } from './aim';
import { defaultButton } from './locate';
import { closest, elementAt, focusedElement, queryAll } from './tree';
import { isRendered } from './visibility';

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
const BUTTONS = { left: [0, 'click'], middle: [1, 'auxclick'], right: [2, 'contextmenu'] } as const;
const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };

export function syntheticClick({ x, y }: Point, which: MouseButton): void {
  const hit = elementAt(x, y);
  if (!hit) return;
  const [button, last] = BUTTONS[which];
  const init = { ...BUBBLING, clientX: x, clientY: y, button, detail: 1, pointerType: 'mouse', isPrimary: true };
  const send = (type: string): boolean =>
    hit.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, init) : new PointerEvent(type, init));
  for (const type of ['pointerover', 'mouseover', 'pointermove', 'mousemove', 'pointerdown']) send(type);
  if (send('mousedown')) (closest(hit, outer => outer.matches(FOCUSABLE)) as HTMLElement | null)?.focus();
  for (const type of ['pointerup', 'mouseup', last]) send(type);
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
