// Tells whether a script waits for a click on an element, from what libraries leave on it.
import { LISTENERS } from './signals';

interface Kept {
  length?: number;
  onClick?: unknown;
  onMouseDown?: unknown;
  onPointerDown?: unknown;
  events?: { click?: { length: number; delegateCount: number } };
}

export function hasHandler(element: Element): boolean {
  let found = false;
  for (const key of Reflect.ownKeys(element)) {
    const name = typeof key === 'string' ? key : (key.description ?? '');
    // React listens at its root on behalf of all that is inside.
    if (name.startsWith('_reactListening')) return false;
    found ||= keepsHandler(name, () => Reflect.get(element, key));
  }
  // Reading the property would compile the attribute, which the page script sees for itself.
  return found || (!element.hasAttribute('onclick') && Boolean((element as HTMLElement).onclick));
}

function keepsHandler(name: string, read: () => Kept | undefined): boolean {
  // Ours, and Angular's zones.
  if (name === LISTENERS || name === '__zone_symbol__clickfalse') return Boolean(read()?.length);
  // Solid and Svelte.
  if (name === '$$click' || name === '__click') return Boolean(read());
  // React and Vue.
  if (name.startsWith('__reactProps') || name === '_vei') {
    const handlers = read();
    return Boolean(handlers?.onClick || handlers?.onMouseDown || handlers?.onPointerDown);
  }
  const clicks = name.startsWith('jQuery') ? read()?.events?.click : undefined;
  return clicks !== undefined && clicks.length > clicks.delegateCount;
}
