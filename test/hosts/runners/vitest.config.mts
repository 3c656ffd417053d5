import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { dir: 'test/hosts/runners', include: ['*.test.ts'], testTimeout: 60_000, maxWorkers: 2 },
});
