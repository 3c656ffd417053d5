import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    dir: 'test/hosts/stress',
    globalSetup: 'test/hosts/stress/build-programs.ts',
    setupFiles: ['test/support/setup.ts'],
    // Every test waits for a child process, which has a time limit of its own.
    testTimeout: 0,
    maxWorkers: 2,
  },
});
