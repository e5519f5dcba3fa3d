// What a key's name means on a US keyboard.
import { ProblemError } from '../../problem';
import type { Modifier } from '../../protocol.gen';

export interface Keystroke {
  key: string;
  code: string;
  keyCode: number;
  /** What the key writes, if anything. */
  text: string;
  altKey: boolean;
  ctrlKey: boolean;
  metaKey: boolean;
  shiftKey: boolean;
}

const NAMED = new Map([
  ...Object.entries({ Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Escape: 27, PageUp: 33 }),
  ...Object.entries({ PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 }),
  ...Object.entries({ Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93 }),
  ...Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index] as const),
]);
const ALIASES = new Map(Object.entries({ esc: 'Escape', del: 'Delete' }));
const SYMBOLS: [characters: string, code: string, keyCode: number][] = [
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
  ...[...')!@#$%^&*('].map((sign, digit): [string, string, number] => [sign + digit, `Digit${digit}`, 48 + digit]),
];

export const IS_MAC = navigator.platform.startsWith('Mac');

/** `name` is one character, or a key's name in any case. */
export function keystroke(name: string, modifiers: Modifier[]): Keystroke {
  const held = new Set(modifiers.map(one => (one === 'controlOrMeta' ? (IS_MAC ? 'meta' : 'control') : one)));
  const flags = {
    altKey: held.has('alt'),
    ctrlKey: held.has('control'),
    metaKey: held.has('meta'),
    shiftKey: held.has('shift'),
  };
  const given = ALIASES.get(name.toLowerCase()) ?? name;
  const key = [...given].length === 1 ? character(given, flags.shiftKey) : named(given);
  return { ...key, ...flags, text: flags.altKey || flags.ctrlKey || flags.metaKey ? '' : key.text };
}

type Key = Pick<Keystroke, 'key' | 'code' | 'keyCode' | 'text'>;

function character(given: string, shifted: boolean): Key {
  const upper = given.toUpperCase();
  const key = shifted ? upper : given;
  if (/^[a-z]$/i.test(given)) return { key, code: `Key${upper}`, keyCode: upper.charCodeAt(0), text: key };
  const [, code = '', keyCode = 0] = SYMBOLS.find(([characters]) => characters.includes(given)) ?? [];
  return { key, code, keyCode, text: key };
}

function named(given: string): Key {
  const wanted = given.toLowerCase();
  for (const [key, keyCode] of NAMED) {
    if (![wanted, `arrow${wanted}`].includes(key.toLowerCase())) continue;
    return { key, code: key, keyCode, text: key === 'Enter' ? '\r' : '' };
  }
  const nextStep = `Give one character, Space, or one of: ${[...NAMED.keys()].join(', ')}.`;
  throw new ProblemError('badInput', `There is no key called ${JSON.stringify(given.slice(0, 40))}.`, nextStep);
}
