// What must be known of a frame before a script is run in it.
import { documentUrl, isFrame, type Place, placeOf } from './frames';
import { isSecret } from './secrets';
import { focusedElement, queryAll } from './tree';

const WITHOUT_TEXT = new Set(['hidden', 'checkbox', 'radio', 'button', 'submit', 'reset', 'image', 'range', 'color']);

declare global {
  var sideclawMark: string | undefined;
}

export function frameFacts(): { url: string; focusedFrame: Place | null } {
  const focused = focusedElement();
  return { url: documentUrl(), focusedFrame: focused && isFrame(focused) ? placeOf(focused) : null };
}

export function holdsSecret(): boolean {
  const fields = queryAll('input, textarea') as HTMLInputElement[];
  return fields.some(field => field.value && !WITHOUT_TEXT.has(field.type) && isSecret(field));
}

export function markContext(): string {
  // The type is checked because an element with this id shows up as a global too.
  if (typeof globalThis.sideclawMark !== 'string') {
    globalThis.sideclawMark = crypto.getRandomValues(new Uint32Array(4)).join();
  }
  return globalThis.sideclawMark;
}
