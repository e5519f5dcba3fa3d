// Finds the fields whose values must never leave the page: passwords, card numbers, one-time codes.
import { labelOf } from './names';
import { queryAll } from './tree';

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/i;
const SECRET_WORDS =
  /\b(\w*password|pass(wd|code|phrase)|pwd|pin|t?otp|2 ?fa|mfa|cv[vc]|csc|(card|cc) ?(number|num|no))\b/i;
const SECRET_CODE =
  /\b(one ?time|security|verif\w+|confirm(ation)?|(log|sign) ?in|auth\w*|access|reset|sms|two ?(factor|step)|recovery|backup) ?codes?\b/i;
/** These tell of a one-time code unless other words say what it is. */
const LIKELY_CODE = /\bdigits? code\b|\bcode (\w+ ){0,3}(sent|texted|emailed|received)\b|\bcode from your\b/i;
const ORDINARY_CODE = /\b(post(al)?|zip|country|area|dial\w*|discount|promo\w*|coupon|voucher|sort|product)/i;
const MIN_BOXES = 4;
const MAX_BOX_WIDTH = 80;

/** A "show password" button turns the field into plain text. */
const known = new WeakSet<Element>();
const masked = new Map<HTMLElement, string>();
const MASK = '-webkit-text-security';

export function isSecret(field: Element): boolean {
  if (known.has(field)) return true;
  const hints = [field.getAttribute('name'), field.id, field.getAttribute('placeholder'), labelOf(field)];
  const words = hints.join(' ').replace(/(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)|[\s_-]+/g, ' ');
  const secret =
    (field instanceof HTMLInputElement && (field.type === 'password' || isCodeBox(field))) ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '') ||
    SECRET_WORDS.test(words) ||
    SECRET_CODE.test(words) ||
    ((LIKELY_CODE.test(words) || isNumericCode(field)) && !ORDINARY_CODE.test(words)) ||
    getComputedStyle(field).getPropertyValue(MASK) === 'disc';
  if (secret) known.add(field);
  return secret;
}

function isNumericCode(field: Element): boolean {
  if (!(field instanceof HTMLInputElement) || !/^code\d*$/i.test(field.name || field.id)) return false;
  return field.inputMode === 'numeric' || field.type === 'tel' || field.type === 'number';
}

/** One of a row of boxes that take a digit each. Where a script sets that limit, their shape tells. */
function isCodeBox(input: HTMLInputElement): boolean {
  const limited = input.maxLength === 1;
  if (!limited && (!/^\d$/.test(input.value) || input.closest('td'))) return false;
  const { top } = input.getBoundingClientRect();
  const isAlike = (other: HTMLInputElement): boolean => {
    if (limited) return other.maxLength === 1;
    const box = other.getBoundingClientRect();
    return other.value.length <= 1 && box.top === top && box.width > 0 && box.width <= MAX_BOX_WIDTH;
  };
  // Each box may have wrappers of its own.
  let row: ParentNode = input;
  for (let level = 0; level < 4 && row.parentNode; level++) {
    row = row.parentNode;
    const inputs = row.querySelectorAll('input');
    if (inputs.length >= MIN_BOXES) return isAlike(input) && [...inputs].filter(isAlike).length >= MIN_BOXES;
  }
  return false;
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
