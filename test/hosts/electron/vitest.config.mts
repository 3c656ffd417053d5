import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hosts/electron/*.test.ts'],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // One Electron at a time: they share a profile, a display and the cores.
    fileParallelism: false,
  },
});
