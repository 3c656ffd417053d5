import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { dir: 'test/hosts/web', testTimeout: 60_000, maxWorkers: 2 },
});
