// The parts of a tab that the debugger reaches one by one: frames of other sites, workers, and the
// script contexts in each.

export type Send = <Result>(method: string, params?: Record<string, unknown>, sessionId?: string) => Promise<Result>;

export interface Context {
  id: number;
  uniqueId: string;
  origin: string;
  auxData?: { frameId?: string; isDefault?: boolean };
  sessionId: string | undefined;
}

const NETWORK_BUFFERS = { maxTotalBufferSize: 50 << 20, maxResourceBufferSize: 10 << 20, maxPostDataSize: 16 << 10 };
/** A new frame or worker waits for us, so that its first request is not missed. */
const AUTO_ATTACH = {
  autoAttach: true,
  flatten: true,
  waitForDebuggerOnStart: true,
  filter: [{ type: 'iframe' }, { type: 'worker' }],
};

export class Targets {
  contexts: Context[] = [];
  readonly #send: Send;
  readonly #opening = new Set<Promise<unknown>>();
  #opened = false;

  constructor(send: Send) {
    this.#send = send;
  }

  watchRequests(sessionId?: string): Promise<unknown> {
    return this.#send('Network.enable', NETWORK_BUFFERS, sessionId);
  }

  /** Starts to hear of contexts, console messages and the requests of every frame. A stuck frame holds it up. */
  async open(): Promise<void> {
    if (!this.#opened) this.#open(undefined);
    this.#opened = true;
    while (this.#opening.size) await Promise.all(this.#opening);
  }

  hear(method: string, params: unknown, sessionId: string | undefined): void {
    const event = params as { sessionId: string; context: Context; executionContextUniqueId: string };
    if (method === 'Target.attachedToTarget') this.#open(event.sessionId);
    else if (method === 'Runtime.executionContextCreated') this.contexts.push({ ...event.context, sessionId });
    else if (method === 'Runtime.executionContextsCleared') this.#forget(context => context.sessionId === sessionId);
    else if (method === 'Target.detachedFromTarget') this.#forget(context => context.sessionId === event.sessionId);
    else if (method === 'Runtime.executionContextDestroyed') {
      this.#forget(context => context.uniqueId === event.executionContextUniqueId);
    }
  }

  #forget(isGone: (context: Context) => boolean): void {
    this.contexts = this.contexts.filter(context => !isGone(context));
  }

  #open(sessionId: string | undefined): void {
    const opening = Promise.allSettled([
      sessionId && this.watchRequests(sessionId),
      this.#send('Runtime.enable', {}, sessionId),
      this.#send('Log.enable', {}, sessionId),
      this.#send('Target.setAutoAttach', AUTO_ATTACH, sessionId),
      sessionId && this.#send('Runtime.runIfWaitingForDebugger', {}, sessionId),
    ]).finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
  }
}
