// A tool's arguments, whole and exact.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { JsonValue } from '../../protocol.gen';
import { LongText } from '../../ui/long-text';

/** These could hide or reorder part of what the user is asked to approve. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}]/gu;

/** A longer value gets the whole width. */
const SHORT = 60;

/** With `whole`, no part of a value waits behind a button. */
export function Payload({ value, whole = false }: { value: JsonValue; whole?: boolean }): VNode | null {
  return useMemo(() => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      return value === '' ? null : (
        <div class="data">
          <LongText text={spell(value)} />
        </div>
      );
    }
    const fields = Object.entries(value);
    if (fields.length === 0) return null;
    return (
      <dl class="data">
        {fields.map(([name, field]) => (
          <div key={name} class={JSON.stringify(field).length > SHORT ? 'wide' : undefined}>
            <dt>{spell(name)}</dt>
            <dd>
              <LongText text={field === '' ? '""' : spell(field)} first={whole ? Infinity : undefined} />
            </dd>
          </div>
        ))}
      </dl>
    );
  }, [value, whole]);
}

function spell(value: JsonValue): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, character => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
