import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The example has a package.json of its own, so its imports cannot find this package by name.
  resolve: { alias: { 'frame-pacer': join(import.meta.dirname, '../../../lib') } },
  test: {
    include: ['test/hosts/electron/*.test.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // One Electron at a time: they share a profile, a display and the cores.
    fileParallelism: false,
  },
});
