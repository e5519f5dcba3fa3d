// Timing, counting and averaging.
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export const median = values => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
export const sum = values => values.reduce((a, b) => a + b, 0);
export const round = value => Math.round(value * 10) / 10;
export const tokens = text => countTokens(text, { disallowedSpecial: new Set() });

export async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { ms: round(performance.now() - start), result };
}
