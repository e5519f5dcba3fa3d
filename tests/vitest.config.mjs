import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    dir: `${import.meta.dirname}/..`,
    include: ['tests/e2e/**/*.test.mjs', 'extension/**/*.test.{ts,tsx}'],
    // Browsers and the local model each want both cores of a small machine.
    fileParallelism: false,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
