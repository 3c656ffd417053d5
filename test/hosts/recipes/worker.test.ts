import { expect, test } from 'vitest';
import { runRecipe } from './run-recipe';

test('the worker paces while the main thread is stuck, and stops when told', async () => {
  const { framesWhileStuck, stats } = JSON.parse(await runRecipe('worker.ts'));
  expect(framesWhileStuck).toBeGreaterThan(10);
  expect(stats.frames).toBeGreaterThanOrEqual(framesWhileStuck);
  expect(stats.frameTimeMs.mean).toBeGreaterThan(3.9);
});
