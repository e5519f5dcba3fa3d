// What the extension's pages and its service worker say to each other: the host's own protocol,
// plus the states that only the worker can know.
import type { ClientMessage, HostMessage, Link } from './protocol.gen';

export const PAGE_PORT = 'sideclaw';

/** `missing`: the browser could not start the host. `detail` is the browser's reason. */
export type Connection = Link | { type: 'connecting' } | { type: 'missing'; detail: string };

/** `start` also retries a missing host. */
export type PageMessage = Extract<ClientMessage, { request: unknown } | { start: unknown }>;

/** `connection` comes first and at each change. After each `up`, a page must watch its chat again. */
export type WorkerMessage =
  { connection: Connection } | Extract<HostMessage, { response: unknown } | { event: unknown }>;
