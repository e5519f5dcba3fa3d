// Lets every open panel and options page share the one connection to the host.
import { type Connection, PAGE_PORT, type PageMessage, type WorkerMessage } from '../messages';
import type { Problem, Request, Response } from '../protocol.gen';
import type { HostLink } from './host-link';

const ports = new Set<chrome.runtime.Port>();
const waiting = new Map<number, { port: chrome.runtime.Port; id: number }>();
let lastId = 0;

export function servePages(link: HostLink, greeting: () => WorkerMessage[]): void {
  chrome.runtime.onConnect.addListener(port => {
    // The page script runs inside websites, so nothing it says may count as the user's word.
    if (port.name !== PAGE_PORT || port.sender?.origin !== location.origin) return port.disconnect();
    ports.add(port);
    port.onDisconnect.addListener(() => ports.delete(port));
    port.onMessage.addListener((message: PageMessage) => {
      if ('request' in message) forward(link, port, message.request);
      else if (link.connection.type === 'stopped' || link.connection.type === 'failed') link.send({ start: {} });
      else link.connect();
    });
    for (const message of greeting()) port.postMessage(message);
    link.connect();
  });
}

export function tellPages(message: WorkerMessage): void {
  for (const port of ports) port.postMessage(message);
}

export function tellConnection(connection: Connection): void {
  if (connection.type !== 'up') {
    for (const id of waiting.keys()) returnResponse({ id, outcome: { error: notDelivered('hostConnectionLost') } });
  }
  tellPages({ connection });
}

export function returnResponse({ id, outcome }: Response): void {
  const asker = waiting.get(id);
  waiting.delete(id);
  if (asker && ports.has(asker.port)) asker.port.postMessage({ response: { id: asker.id, outcome } });
}

/** Each page counts its requests from 1, so they get new ids here. */
function forward(link: HostLink, port: chrome.runtime.Port, request: Request): void {
  const id = ++lastId;
  waiting.set(id, { port, id: request.id });
  if (link.connection.type !== 'up') {
    returnResponse({ id, outcome: { error: notDelivered('hostConnectionLost') } });
    return;
  }
  try {
    link.send({ request: { ...request, id, params: wellFormed(request.params) } });
  } catch {
    returnResponse({ id, outcome: { error: notDelivered('hostMessageTooLarge') } });
  }
}

/** Half of a surrogate pair, which a title or a selection can hold, is not valid UTF-8 for the host. */
export function wellFormed(params: unknown): unknown {
  return JSON.parse(JSON.stringify(params, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value)));
}

function notDelivered(message: 'hostConnectionLost' | 'hostMessageTooLarge'): Problem {
  return {
    kind: message === 'hostConnectionLost' ? 'unreachable' : 'badInput',
    cause: chrome.i18n.getMessage(message),
    nextStep: chrome.i18n.getMessage(`${message}NextStep`),
  };
}
