import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These have their own npm scripts, because each needs tools beyond Node and a compiler.
    exclude: ['**/node_modules/**', 'test/hosts/**'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 60_000,
    maxWorkers: 2,
  },
});
