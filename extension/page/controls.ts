// Which elements are controls, and the state that they are in.
import { nameOf, textOf, tidy } from './names';
import { isSecret } from './secrets';
import { isRendered } from './visibility';

const ARIA_CONTROLS = new Set(
  `button link checkbox radio switch textbox searchbox combobox slider spinbutton tab option treeitem
   menuitem menuitemcheckbox menuitemradio`.split(/\s+/),
);
const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  file: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
};
const PICKED_TYPES = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'file']);
const VALUE_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider']);

/** The role that markup gives an element, if that makes it a control. */
export function roleOf(element: Element, tag: string = element.localName): string | undefined {
  const declared = element.getAttribute('role');
  if (declared && ARIA_CONTROLS.has(declared)) return declared;
  switch (tag) {
    case 'a':
      if (element.hasAttribute('href')) return 'link';
      break;
    case 'button':
    case 'summary':
      return 'button';
    case 'input':
      return INPUT_ROLES[(element as HTMLInputElement).type] ?? 'textbox';
    case 'textarea':
      return 'textbox';
    case 'select':
      return (element as HTMLSelectElement).multiple ? 'listbox' : 'combobox';
    case 'label': {
      const input = inputBehind(element);
      return input && roleOf(input);
    }
  }
  const editable = element.hasAttribute('contenteditable') || (tag === 'body' && document.designMode === 'on');
  return editable && (element as HTMLElement).isContentEditable ? 'textbox' : undefined;
}

/** Styled checkboxes and upload buttons hide the input and show only its label. */
function inputBehind(element: Element): HTMLInputElement | undefined {
  const input = element instanceof HTMLLabelElement ? element.control : null;
  const clickable = input instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(input.type);
  return clickable && !isRendered(input) ? input : undefined;
}

export function hasValue(role: string): boolean {
  return VALUE_ROLES.has(role);
}

export function isDisabled(element: Element): boolean {
  return (inputBehind(element) ?? element).matches(':disabled, [aria-disabled=true], [aria-disabled=true] *');
}

export function statesOf(control: Element, role: string): string {
  // Most controls are links, and few of those have a state.
  const plainLink = role === 'link' && control.localName === 'a' && !control.hasAttribute('aria-expanded');
  if (plainLink && !control.closest('[aria-disabled]')) return '';
  const element = inputBehind(control) ?? control;
  const input = element instanceof HTMLInputElement ? element : undefined;
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const expanded =
    element.localName === 'summary' ? String(element.parentElement?.hasAttribute('open')) : aria('expanded');
  const states: string[] = [];
  if (input && PICKED_TYPES.has(input.type)) states.push(input.type);
  if (isDisabled(element)) states.push('disabled');
  if (expanded) states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (role === 'link') return states.join(' ');
  if (input?.indeterminate || aria('checked') === 'mixed') states.push('mixed');
  else if (input?.checked || aria('checked') === 'true') states.push('checked');
  if (aria('pressed') === 'true') states.push('pressed');
  if (aria('selected') === 'true') states.push('selected');
  if (element.matches(':required, [aria-required=true]')) states.push('required');
  if (element.matches('[readonly], [aria-readonly=true]')) states.push('readonly');
  if (aria('invalid') === 'true') states.push('invalid');
  if (hasValue(role) && rawValueOf(element) && isSecret(element)) states.push('filled');
  return states.join(' ');
}

/** For comparing inside the page only: it can be a secret. */
export function rawValueOf(element: Element): string {
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, ({ label }) => label).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's paragraphs must stay apart
  if (element instanceof HTMLElement && element.isContentEditable) return element.innerText.replace(/\n$/, '');
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
}

export function safeValueOf(element: Element): string | undefined {
  return isSecret(element) ? undefined : rawValueOf(element);
}

/** A few words by which a model can find any element in a snapshot. */
export function describe(element: Element): string {
  const role = roleOf(element);
  const id = element.getAttribute('id') ?? '';
  const tag = element.localName + (id ? `#${id}` : element.classList[0] ? `.${element.classList[0]}` : '');
  const name = role ? nameOf(element, role) : tidy(element.getAttribute('aria-label') ?? '') || textOf(element);
  const kind = tidy(role ?? element.getAttribute('role') ?? tag).slice(0, 40);
  return name ? `${kind} ${JSON.stringify(name.slice(0, 80))}` : kind;
}
