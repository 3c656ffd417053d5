// The suites that need more than Node and a compiler. `npm run test:on` prepares one and runs it.

import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const root = join(import.meta.dirname, '../..');

const suites = {
  runners: { testTimeout: 60_000 },
  web: { testTimeout: 60_000 },
  recipes: { testTimeout: 120_000 },
  packagers: { testTimeout: 300_000, hookTimeout: 300_000 },
  stress: {
    globalSetup: 'test/hosts/stress/build-programs.ts',
    setupFiles: ['test/support/setup.ts'],
    // Every test waits for a child process, which has a time limit of its own.
    testTimeout: 0,
  },
  electron: {
    // The example has a package.json of its own, so its imports cannot find this package by name.
    alias: { 'frame-pacer': join(root, 'lib') },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // One Electron at a time, because they share a profile, a display and the cores.
    maxWorkers: 1,
  },
};

export default defineConfig({
  root,
  test: {
    projects: Object.entries(suites).map(([name, options]) => ({
      root,
      test: { name, include: [`test/hosts/${name}/*.test.ts`], maxWorkers: 2, ...options },
    })),
  },
});
