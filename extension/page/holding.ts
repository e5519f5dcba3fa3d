// Compares what a field holds with the text that it was given.
import type { Holding } from '../protocol.gen';
import { rawValueOf, roleOf, safeValueOf } from './controls';
import { tidy } from './names';

/** What a mask may add or change. */
const FORMATTING = /[\s\p{P}\p{Sc}+]/gu;

/** Null if the field holds what was wanted, or a secret that was only formatted. */
export function differenceOf(field: Element, wanted: string): Holding | null {
  const now = rawValueOf(field);
  const same = typeOf(field) === 'password' ? now === wanted : tidy(now) === tidy(wanted);
  return same || !roleOf(field) ? null : holdingOf(field, !isOnlyFormatted(field, now, wanted));
}

export function holdingOf(field: Element, wrong: boolean): Holding | null {
  const text = safeValueOf(field)?.slice(0, 1000) ?? null;
  return text === null && !wrong ? null : { text, wrong };
}

function isOnlyFormatted(field: Element, now: string, wanted: string): boolean {
  const type = typeOf(field);
  if (field instanceof HTMLSelectElement) return true;
  if (type === 'password' || (isFull(field) && wanted.startsWith(now))) return false;
  if (type === 'number') return now !== '' && Number(now) === Number(wanted.replace(',', '.'));
  if (type === 'email' || type === 'url') return tidy(now).toLowerCase() === tidy(wanted).toLowerCase();
  // Without its sign or decimal mark, it is another number.
  if (/^(-\d+|-?\d*[.,]\d\d?)$/.test(wanted) && /^\d+$/.test(now)) return false;
  return essenceOf(now) === essenceOf(wanted);
}

/** The browser itself drops text here. Any other field may have passed it on, as a terminal or a list of tags does. */
export function dropsText(field: Element): boolean {
  return isFull(field) || typeOf(field) === 'number';
}

/** Call it before `text` goes in at the caret, and its result afterwards, to learn what the field should hold. */
export function expectAtCaret(field: Element, text: string): () => string {
  const before = rawValueOf(field);
  const { selectionStart, selectionEnd } = field as HTMLInputElement;
  if (typeof selectionStart === 'number') {
    return () => before.slice(0, selectionStart) + text + before.slice(selectionEnd ?? selectionStart);
  }
  // Editors, and email and number fields, do not say where in their value the caret is.
  const comparable = field instanceof HTMLInputElement ? tidy : essenceOf;
  return () => {
    const now = rawValueOf(field);
    const arrived = now === text || (now !== before && comparable(now).includes(comparable(text)));
    return arrived ? now : before + text;
  };
}

function essenceOf(text: string): string {
  return text.replace(FORMATTING, '').toUpperCase();
}

function isFull(field: Element): boolean {
  const { maxLength } = field as HTMLInputElement;
  return maxLength >= 0 && rawValueOf(field).length >= maxLength;
}

function typeOf(field: Element): string | undefined {
  return field instanceof HTMLInputElement ? field.type : undefined;
}
