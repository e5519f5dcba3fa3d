// An open port to each document that has the page script. A call over it is quicker than injecting one.
import { CALL_PORT, type PageAnswer, type PageCall } from '../../messages';

const lines = new Map<string, Line>();

export function lineTo(documentId: string | undefined): Line | undefined {
  return documentId === undefined ? undefined : lines.get(documentId);
}

export function openLine(tabId: number, documentId: string): void {
  if (!lines.has(documentId)) lines.set(documentId, new Line(tabId, documentId));
}

class Line {
  readonly #port: chrome.runtime.Port;
  readonly #waiting = new Map<number, (json: string | undefined) => void>();
  #lastId = 0;

  constructor(tabId: number, documentId: string) {
    this.#port = chrome.tabs.connect(tabId, { name: CALL_PORT, documentId });
    this.#port.onMessage.addListener(({ id, json }: PageAnswer) => {
      this.#waiting.get(id)?.(json);
      this.#waiting.delete(id);
    });
    this.#port.onDisconnect.addListener(() => {
      // Reading the error keeps a page that was left from filling the console.
      void chrome.runtime.lastError;
      lines.delete(documentId);
      for (const answer of this.#waiting.values()) answer(undefined);
    });
  }

  /** Undefined if the document went before it answered. */
  ask(method: string, params: string): Promise<string | undefined> {
    const call: PageCall = { id: ++this.#lastId, method, params };
    this.#port.postMessage(call);
    return new Promise(answer => this.#waiting.set(call.id, answer));
  }
}
