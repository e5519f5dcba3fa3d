// Numbers for elements. A number holds only while its element keeps its role and name.

export interface Identity {
  id: number;
  element: WeakRef<Element>;
  role: string;
  name: string;
}

const byElement = new WeakMap<Element, Identity>();
const byId = new Map<number, Identity>();
// Starts from the document's age, so that a script injected after an update repeats no earlier number.
let lastId = Math.floor(performance.now() * 100);

export function idOf(element: Element, role: string, name: string): number {
  const known = byElement.get(element);
  if (known?.role === role && known.name === name) return known.id;
  if (known) byId.delete(known.id);
  const identity = { id: ++lastId, element: new WeakRef(element), role, name };
  byElement.set(element, identity);
  byId.set(identity.id, identity);
  return identity.id;
}

export function hasId(element: Element): boolean {
  return byElement.has(element);
}

export function identityOf(id: number): Identity | undefined {
  return byId.get(id);
}

export function forgetCollected(): void {
  if (byId.size < 20_000) return;
  for (const { id, element } of byId.values()) if (!element.deref()) byId.delete(id);
}
