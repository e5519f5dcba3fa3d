// The newest requests of one tab. Their bodies stay with the browser until they are asked for.
import type { NetworkRequest } from '../../protocol.gen';

const MAX_REQUESTS = 1000;
const MAX_URL = 4000;

type Headers = Record<string, string>;
type Response = { status: number; headers: Headers };

interface Event {
  requestId: string;
  loaderId: string;
  documentURL: string;
  wallTime: number;
  timestamp: number;
  type?: string;
  request: { url: string; method: string; headers: Headers; hasPostData?: boolean; postData?: string };
  response: Response;
  redirectResponse?: Response;
  errorText: string;
  blockedReason?: string;
  corsErrorStatus?: { corsError: string };
  frame: { parentId?: string; loaderId: string };
  sessionId: string;
}

export interface Recorded {
  summary: NetworkRequest;
  start: Pick<Event, 'requestId' | 'loaderId' | 'timestamp' | 'request'>;
  sessionId: string | undefined;
  responseHeaders: Headers;
  redirected: boolean;
}

let lastId = 0;

export class NetworkLog {
  readonly began = Date.now();
  dropped = 0;
  readonly requests: Recorded[] = [];
  readonly #running = new Map<string, Recorded>();

  hear(method: string, params: unknown, sessionId: string | undefined): void {
    const event = params as Event;
    const known = this.#running.get(event.requestId);
    if (method === 'Network.requestWillBeSent') {
      if (known && event.redirectResponse) {
        answer(known, event.redirectResponse);
        known.redirected = true;
        this.#end(known, event.timestamp);
      }
      this.#start(event, sessionId);
    } else if (known && method === 'Network.responseReceived') {
      answer(known, event.response);
    } else if (known && method === 'Network.loadingFinished') {
      // A frame's document is requested by its parent, and kept by the frame.
      known.sessionId = sessionId;
      this.#end(known, event.timestamp);
    } else if (known && method === 'Network.loadingFailed') {
      const why = event.corsErrorStatus ? `CORS ${event.corsErrorStatus.corsError}` : event.blockedReason;
      const unread = known.summary.status !== null && event.errorText === 'net::ERR_ABORTED';
      known.summary.error = unread ? 'body not read' : [event.errorText, why].filter(Boolean).join(' ');
      this.#end(known, event.timestamp);
    } else if (method === 'Page.frameNavigated' && !event.frame.parentId) {
      this.#abandon(({ start }) => start.loaderId !== event.frame.loaderId);
    } else if (method === 'Target.detachedFromTarget') {
      this.#abandon(request => request.sessionId === event.sessionId);
    }
  }

  #start(event: Event, sessionId: string | undefined): void {
    const { requestId, loaderId, timestamp, request } = event;
    if (!request.url.startsWith('http')) return;
    const summary = {
      id: ++lastId,
      time: Math.floor(event.wallTime * 1000),
      page: event.documentURL.slice(0, MAX_URL),
      method: request.method,
      url: request.url.slice(0, MAX_URL),
      kind: (event.type ?? 'other').toLowerCase(),
      status: null,
      error: null,
      ended: null,
    };
    const start = { requestId, loaderId, timestamp, request };
    const recorded = { summary, start, sessionId, responseHeaders: {}, redirected: false };
    this.#running.set(requestId, recorded);
    const oldest = this.requests.push(recorded) > MAX_REQUESTS && this.requests.shift();
    if (!oldest) return;
    this.dropped++;
    if (oldest.summary.ended === null) this.#running.delete(oldest.start.requestId);
  }

  #end({ summary, start }: Recorded, timestamp?: number): void {
    const elapsed = timestamp === undefined ? Date.now() - summary.time : (timestamp - start.timestamp) * 1000;
    summary.ended = summary.time + Math.max(0, Math.round(elapsed));
    this.#running.delete(start.requestId);
  }

  /** The browser says no more about the requests of a document that has gone. */
  #abandon(isGone: (request: Recorded) => boolean): void {
    for (const request of [...this.#running.values()].filter(isGone)) {
      if (request.summary.status === null) request.summary.error = 'left unanswered';
      this.#end(request);
    }
  }
}

function answer(request: Recorded, { status, headers }: Response): void {
  request.summary.status = status;
  request.responseHeaders = headers;
}
