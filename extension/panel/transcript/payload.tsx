// A tool's arguments, whole and exact.
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { JsonValue } from '../../protocol.gen';
import { LongText } from '../../ui/long-text';

/** These could hide or reorder part of what the user is asked to approve. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}]/gu;

export function Payload({ value }: { value: JsonValue }): VNode | null {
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
          <div key={name}>
            <dt>{spell(name)}</dt>
            <dd>
              <LongText text={field === '' ? '""' : spell(field)} />
            </dd>
          </div>
        ))}
      </dl>
    );
  }, [value]);
}

function spell(value: JsonValue): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, character => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
