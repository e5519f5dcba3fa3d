// Mouse and keyboard, trusted through the debugger or synthetic through the page script.
import type { Point } from '../../page/aim';
import type { Modifier, MouseButton } from '../../protocol.gen';
import type { Session } from './debugger';
import type { Frame } from './frames';

export interface Input {
  /** Both points are the same place: in the top frame, and in the target's own. */
  click(inTab: Point, inFrame: Point, button: MouseButton): Promise<unknown>;
  insert(text: string): Promise<unknown>;
  /** `key` is one character, or a name in `NAMED_KEYS`. */
  press(key: string, modifiers?: Modifier[]): Promise<unknown>;
}

const NAMED_KEYS: Record<string, { code: string; keyCode: number; text: string }> = {
  Enter: { code: 'Enter', keyCode: 13, text: '\r' },
  Tab: { code: 'Tab', keyCode: 9, text: '' },
  Delete: { code: 'Delete', keyCode: 46, text: '' },
  ' ': { code: 'Space', keyCode: 32, text: ' ' },
};
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

function keystroke(key: string, modifiers: Modifier[]) {
  const primary = navigator.platform.startsWith('Mac') ? 'meta' : 'control';
  const held = new Set(modifiers.map(modifier => (modifier === 'controlOrMeta' ? primary : modifier)));
  const upper = key.toUpperCase();
  const code = /^[a-z]$/i.test(key) ? `Key${upper}` : /^\d$/.test(key) ? `Digit${key}` : '';
  const named = NAMED_KEYS[key] ?? {
    code,
    keyCode: code ? upper.charCodeAt(0) : 0,
    text: held.has('shift') ? upper : key,
  };
  const flags = {
    altKey: held.has('alt'),
    ctrlKey: held.has('control'),
    metaKey: held.has('meta'),
    shiftKey: held.has('shift'),
  };
  const shortcut = flags.altKey || flags.ctrlKey || flags.metaKey;
  return { key, ...named, ...flags, text: shortcut ? '' : named.text };
}

// Events go out together: in a background tab, the answer to a lone mouse move can take seconds.
export function trustedInput(session: Session): Input {
  return {
    click(point, _, button) {
      const mouse = (params: object): Promise<unknown> =>
        session.send('Input.dispatchMouseEvent', { ...point, ...params });
      mouse({ type: 'mouseMoved' }).catch(() => {});
      return Promise.all([
        mouse({ type: 'mousePressed', button, buttons: BUTTON_BITS[button], clickCount: 1 }),
        mouse({ type: 'mouseReleased', button, clickCount: 1 }),
      ]);
    },
    insert: text => session.send('Input.insertText', { text }),
    press(name, held = []) {
      const { key, code, keyCode, text, altKey, ctrlKey, metaKey, shiftKey } = keystroke(name, held);
      const modifiers = (altKey ? 1 : 0) | (ctrlKey ? 2 : 0) | (metaKey ? 4 : 0) | (shiftKey ? 8 : 0);
      const common = { key, code, windowsVirtualKeyCode: keyCode, modifiers };
      return Promise.all([
        session.send('Input.dispatchKeyEvent', { ...common, type: text ? 'keyDown' : 'rawKeyDown', text }),
        session.send('Input.dispatchKeyEvent', { ...common, type: 'keyUp' }),
      ]);
    },
  };
}

export function syntheticInput(frame: Frame): Input {
  return {
    click: (_, point, button) => frame.call('syntheticClick', point, button),
    insert: text => frame.call('syntheticInsert', text),
    press(name, held = []) {
      const { text, ...init } = keystroke(name, held);
      return frame.call('syntheticKey', init, text);
    },
  };
}
