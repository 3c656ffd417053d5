import { expect, test } from 'vitest';
import { runRecipe } from './run-recipe';

test('the worker sends from its blocking loop, paces while the main thread is stuck, and stops when told', async () => {
  const { firstPacket, framesWhileStuck, stats } = JSON.parse(await runRecipe('worker.ts'));
  expect(firstPacket).toBe('frame 1');
  expect(framesWhileStuck).toBeGreaterThan(10);
  expect(stats.frames).toBeGreaterThanOrEqual(framesWhileStuck);
  expect(stats.frameTimeMs.mean).toBeGreaterThan(3.9);
});
