// Attaches the debugger for trusted input, and lets go when idle so that the browser's bar goes away.
import { ProblemError } from '../../problem';
import type { Dialog } from '../../protocol.gen';
import { LATE, within } from './time';
import { record } from './watch';

const IDLE_MS = 10_000;
const ATTACH_MS = 3000;

export class Session {
  dialog: Dialog | null = null;
  /** Why the browser ended it. */
  ended: string | undefined;
  readonly ready: Promise<boolean>;
  readonly #tabId: number;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(tabId: number) {
    this.#tabId = tabId;
    this.ready = within(ATTACH_MS, this.#attach()).then(
      result => result !== LATE,
      () => false,
    );
  }

  async send<Result>(method: string, params: Record<string, unknown> = {}): Promise<Result> {
    this.keep();
    try {
      return (await chrome.debugger.sendCommand({ tabId: this.#tabId }, method, params)) as Result;
    } catch (error) {
      if (this.ended !== 'canceled_by_user') throw error;
      throw new ProblemError('refused', 'The user took back control of the browser.', 'Ask before going on.');
    }
  }

  /** A hidden tab draws only while something is recording it. */
  async whileDrawing<Result>(work: () => Promise<Result>): Promise<Result> {
    if ((await chrome.tabs.get(this.#tabId)).active) return work();
    await this.send('Page.startScreencast', { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16 });
    return work().finally(() => void this.send('Page.stopScreencast').catch(() => {}));
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    if (sessions.get(this.#tabId) !== this) return;
    sessions.delete(this.#tabId);
    await chrome.debugger.detach({ tabId: this.#tabId }).catch(() => {});
  }

  async #attach(): Promise<void> {
    await leftoversDetached;
    await chrome.debugger.attach({ tabId: this.#tabId }, '1.3');
    // Without emulated focus, a background tab drops input and draws nothing.
    await Promise.all([this.send('Emulation.setFocusEmulationEnabled', { enabled: true }), this.send('Page.enable')]);
  }

  /** Puts off the detach. */
  keep(): void {
    clearTimeout(this.#idleTimer);
    // Only the session that saw a dialog open can know of it.
    this.#idleTimer = setTimeout(() => (this.dialog ? this.keep() : void this.close()), IDLE_MS);
  }
}

const sessions = new Map<number, Session>();

/** A service worker that was killed leaves its sessions attached. Other debuggers are not affected. */
const leftoversDetached = chrome.debugger.getTargets().then(targets => {
  const attached = targets.filter(target => target.attached && target.tabId !== undefined);
  return Promise.allSettled(attached.map(({ tabId }) => chrome.debugger.detach({ tabId })));
});

/** Undefined where the debugger cannot attach, as beside another extension's frame. */
export async function attach(tabId: number): Promise<Session | undefined> {
  const session = sessions.get(tabId) ?? new Session(tabId);
  sessions.set(tabId, session);
  session.keep();
  if (await session.ready) return session;
  await session.close();
  return undefined;
}

export function isAttached(tabId: number): boolean {
  return sessions.has(tabId);
}

export function openDialog(tabId: number): Dialog | null {
  return sessions.get(tabId)?.dialog ?? null;
}

chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  const session = sessions.get(tabId);
  if (!session) return;
  session.ended = reason;
  void session.close();
});

chrome.debugger.onEvent.addListener(({ tabId = -1 }, method, params) => {
  const session = sessions.get(tabId);
  if (!session) return;
  if (method === 'Page.javascriptDialogOpening') {
    const { type, message } = params as { type: string; message: string };
    session.dialog = { kind: type, message: message.slice(0, 500) };
    record({ type: 'dialog', tabId });
  } else if (method === 'Page.javascriptDialogClosed') {
    session.dialog = null;
  } else if (method === 'Page.frameRequestedNavigation' || method === 'Page.windowOpen') {
    record({ type: 'intent', tabId });
  }
});
