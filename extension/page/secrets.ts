// Finds the fields whose values must never leave the page: passwords, card numbers, one-time codes.
import { labelOf } from './names';
import { queryAll } from './tree';

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/i;
const SECRET_WORDS =
  /\b(pass(word|wd|code|phrase)|pwd|pin|t?otp|2fa|mfa|cv[vc]2?|csc|(card|cc) ?(number|num|no)|(one time|security|verification|auth\w*|sms|recovery|backup) code)\b/i;

/** A "show password" button turns the field into plain text. */
const known = new WeakSet<Element>();
const masked = new Map<HTMLElement, string>();
const MASK = '-webkit-text-security';

export function isSecret(field: Element): boolean {
  if (known.has(field)) return true;
  const hints = [field.getAttribute('name'), field.id, field.getAttribute('placeholder'), labelOf(field)];
  const words = hints
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]/g, ' ');
  const secret =
    (field instanceof HTMLInputElement && (field.type === 'password' || isCodeBox(field))) ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '') ||
    SECRET_WORDS.test(words) ||
    getComputedStyle(field).getPropertyValue(MASK) === 'disc';
  if (secret) known.add(field);
  return secret;
}

/** One of a row of boxes that take a digit each. */
function isCodeBox(input: HTMLInputElement): boolean {
  const row = input.maxLength === 1 ? input.parentElement?.parentElement : null;
  return (row?.querySelectorAll('input[maxlength="1"]').length ?? 0) >= 4;
}

/** Draws secret fields as dots until `unmaskSecrets`, and tells whether there were any. */
export async function maskSecrets(): Promise<boolean> {
  for (const field of queryAll('input:not([type=password], [type=hidden]), textarea') as HTMLInputElement[]) {
    if (!field.value || masked.has(field) || !isSecret(field)) continue;
    masked.set(field, field.style.getPropertyValue(MASK));
    field.style.setProperty(MASK, 'disc', 'important');
  }
  if (!masked.size) return false;
  // The second frame proves that the first was drawn. A hidden tab draws only when it is captured.
  await new Promise(drawn => {
    requestAnimationFrame(() => requestAnimationFrame(drawn));
    setTimeout(drawn, 200);
  });
  return true;
}

export function unmaskSecrets(): void {
  for (const [field, before] of masked) field.style.setProperty(MASK, before);
  masked.clear();
}
