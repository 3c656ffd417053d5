import { expect, test } from 'vitest';
import { runRecipe } from './run-recipe';

test('a job in slices gives the same result, and ticks go on beside it', async () => {
  const { whole, sliced } = JSON.parse(await runRecipe('background-work.ts'));
  expect(sliced.checksum).toMatch(/^[0-9a-f]{64}$/);
  expect(sliced.checksum).toBe(whole.checksum);
  expect(whole.ticks).toBe(0);
  expect(sliced.ticks).toBeGreaterThan(2);
});
