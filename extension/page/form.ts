// Gives form controls their values where that needs no keys: whole forms, lists and files.

import { ProblemError } from '../problem';
import type { FieldValue, Filled, Holding, Obstacle, Target, UploadFile } from '../protocol.gen';
import { changes, type Ending, watchAction } from './changes';
import { describe, isDisabled, rawValueOf, roleOf, statesOf } from './controls';
import { differenceOf } from './holding';
import { confirm, defaultButton } from './locate';
import { syntheticDrop } from './synthetic';
import { focusedElement } from './tree';
import { announce, chooseOptions, isSetDirectly, obstacleTo, offersSuggestions, readyField, refusal } from './typing';

const TOGGLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
const REPLACE = { clear: true, requireEmpty: false, force: false };

/** A refusal ends the batch quietly, to be raised when its field comes first. So the count is never lost. */
export async function fillFields(
  fields: FieldValue[],
  mayEnd: boolean,
): Promise<Omit<Filled, 'changes'> & { ending: Ending | null }> {
  const checks: (() => Holding | null)[] = [];
  let mustClick = false;
  let entered: Element | undefined;
  for (const { target, value } of fields) {
    try {
      const field = confirm(target) as HTMLElement;
      if (!checks.length) watchAction(field, { aboutControl: false });
      const toggle = TOGGLES.has(target.role);
      mustClick = toggle && !isSetTo(field, target.role, value);
      if (mustClick || !(toggle || enter(field, value))) break;
      if (!toggle) entered = field;
      checks.push(() => (toggle || field instanceof HTMLSelectElement ? null : differenceOf(field, value)));
    } catch (error) {
      if (checks.length) break;
      throw error;
    }
    // Frameworks draw the new state in a microtask, and the next field may depend on it.
    await undefined;
  }
  if (entered === focusedElement()) {
    commitField();
    await undefined;
  }
  // Choosing an option often leads away, and the news of that takes longer than this answer.
  const ends = mayEnd && fields.every(({ target }) => target.role !== 'combobox');
  return { values: checks.map(check => check()), mustClick, ending: ends ? await changes() : null };
}

/** A field fires `change` only when it is left. It gets the focus back, for a key that may follow. */
export function commitField(): null {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || isSetDirectly(field)) return null;
  if (offersSuggestions(field)) {
    // Leaving it would close its suggestions, and often empty it.
    field.dispatchEvent(new Event('change', { bubbles: true }));
    return null;
  }
  field.blur();
  if (focusedElement() === document.body) field.focus();
  return null;
}

function isSetTo(toggle: Element, role: string, value: string): boolean {
  if (!/^(true|false)$/i.test(value)) throw refusal(toggle, 'takes no text', 'Give "true" or "false".');
  return /\bchecked\b/.test(statesOf(toggle, role)) === (value.toLowerCase() === 'true');
}

/** The editing command raises a trusted `input` event. Editors need `beforeinput` too, so they get real input. */
function enter(field: HTMLElement, value: string): boolean {
  if (!field.matches('input, textarea, select')) return false;
  const ready = readyField(field, value, REPLACE);
  if ('obstacle' in ready || ready.entry === 'keys') return false;
  if (ready.entry === 'set' || !(value || ready.mustDelete)) return true;
  return document.execCommand(value ? 'insertText' : 'delete', false, value);
}

export function submitForm(target: Target): null {
  const field = confirm(target) as HTMLInputElement;
  const { form } = field;
  if (!form) throw refusal(field, 'belongs to no form', 'Click the button that sends it.');
  const button = defaultButton(form);
  if (button && isDisabled(button)) throw refusal(button, 'is disabled', 'Do what the page requires first.');
  const checked = !form.hasAttribute('novalidate') && !button?.hasAttribute('formnovalidate');
  const invalid = checked && form.querySelector(':is(input, select, textarea):invalid');
  if (invalid) {
    const cause = `The form was not sent, as it does not accept what the ${describe(invalid)} holds.`;
    throw new ProblemError('page', cause, 'Correct that field.');
  }
  watchAction(field);
  if (button) button.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  return null;
}

export function selectOptions(target: Target, values: string[]): { obstacle: Obstacle } | { value: string } {
  const list = confirm(target) as HTMLElement;
  if (!(list instanceof HTMLSelectElement)) {
    throw refusal(list, 'is not a <select>', 'Click it, then click the option.');
  }
  if (!list.multiple && values.length !== 1) throw refusal(list, 'takes exactly one option', 'Give one value.');
  const obstacle = obstacleTo(list);
  if (obstacle) return { obstacle };
  list.focus();
  watchAction(list);
  chooseOptions(list, values);
  return { value: rawValueOf(list) };
}

/** The input is often hidden behind a label or a drop zone, so it need not be visible. */
export function uploadFiles(target: Target, files: UploadFile[]): Obstacle | null {
  const element = confirm(target);
  const input = fileInputOf(element);
  if (isDisabled(input ?? element)) return 'disabled';
  if (input && !input.multiple && files.length > 1) throw refusal(element, 'takes one file', 'Give one path.');
  const transfer = new DataTransfer();
  for (const { name, mediaType, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    transfer.items.add(new File([bytes], name, { type: mediaType }));
  }
  watchAction(element);
  if (input) {
    input.files = transfer.files;
    announce(input);
  } else if (!syntheticDrop(element, transfer)) {
    throw refusal(element, 'takes no files', 'Name the file input, as with the selector input[type=file].');
  }
  return null;
}

function fileInputOf(element: Element): HTMLInputElement | undefined {
  const inside = roleOf(element) === 'textbox' ? [] : [...element.querySelectorAll('input[type=file]')];
  const candidates = [element, (element as HTMLLabelElement).control, inside.length === 1 ? inside[0] : null];
  return candidates.find((one): one is HTMLInputElement => one instanceof HTMLInputElement && one.type === 'file');
}
