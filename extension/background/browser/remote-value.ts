// Puts the debugger's descriptions of a page's values into words, as a console would.

export interface RemoteValue {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  objectId?: string;
  preview?: { overflow: boolean; properties: { name: string; type: string; value?: string }[] };
}

export interface CallFrame {
  url: string;
  lineNumber: number;
}

export interface Thrown extends Partial<CallFrame> {
  text: string;
  exception?: RemoteValue;
  executionContextId?: number;
}

export function describe({ type, subtype, value, description, preview }: RemoteValue): string {
  if (type === 'string') return value as string;
  if (!preview || (subtype && subtype !== 'array')) return description ?? String(value);
  const parts = preview.properties.map(({ name, type, value = type }) => {
    const shown = type === 'string' ? JSON.stringify(value) : value;
    return subtype ? shown : `${name}: ${shown}`;
  });
  const inside = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype ? `[${inside}]` : `{${inside}}`;
}

export function describeThrown({ text, exception }: Thrown): string {
  return exception ? describe(exception) : text;
}

/** The arguments of `console.log`, the first of which can be a format. */
export function describeAll([first, ...rest]: RemoteValue[]): string {
  if (!first) return '';
  const fill = (specifier: string): string => {
    const next = rest.shift();
    if (!next) return specifier;
    return specifier === '%c' ? '' : describe(next);
  };
  const head = first.type === 'string' ? describe(first).replace(/%[sdifoOc]/g, fill) : describe(first);
  return [head, ...rest.map(describe)].join(' ');
}
