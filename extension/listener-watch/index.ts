// Runs in the page's own world before the page does, on sites that the agent is working on, and
// notes on each element the click listeners that it is given. There is no way to ask for them later.
import { LISTENERS } from '../page-world/signals';

type Noted = { type: string; listener: unknown }[];

const KEY = Symbol.for(LISTENERS);
const TYPES = new Set<unknown>(['click', 'dblclick', 'mousedown', 'pointerdown']);

for (const method of ['addEventListener', 'removeEventListener'] as const) {
  EventTarget.prototype[method] = new Proxy(EventTarget.prototype[method], {
    apply(original, target, args) {
      Reflect.apply(original, target, args);
      const [type, listener] = args;
      if (!TYPES.has(type) || !listener || !(target instanceof Element)) return;
      const before: Noted = Reflect.get(target, KEY) ?? [];
      const value = before.filter(noted => noted.type !== type || noted.listener !== listener);
      if (method === 'addEventListener') value.push({ type, listener });
      Reflect.defineProperty(target, KEY, { value, configurable: true });
    },
  });
}
