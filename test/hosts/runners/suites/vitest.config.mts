import { defineConfig } from 'vitest/config';

// Vitest will fake nextTick only in a thread.
export default defineConfig({
  test: { include: ['vitest.mjs'], pool: 'threads', testTimeout: 20_000 },
});
