import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { dir: 'test/hosts/recipes', testTimeout: 120_000, maxWorkers: 2 },
});
