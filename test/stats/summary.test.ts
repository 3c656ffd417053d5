import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nearestRank, summarize } from '../../lib/stats/summary';
import { root } from '../support/run-node';

test('a summary is what sorting would give', () => {
  const value = fc.oneof(fc.nat(3), fc.double({ min: 1e-3, max: 1e6, noNaN: true }));
  fc.assert(
    fc.property(fc.array(value, { minLength: 1, size: 'large' }), (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      const [p50, p90, p99, p999] = [500, 900, 990, 999].map((rank) => nearestRank(sorted, rank));
      expect(summarize(values)).toMatchObject({ p50, p90, p99, p999, max: sorted.at(-1) });
    }),
  );
});

// A game may seed Math.random for lockstep or a replay. Any number that we drew would then change
// the numbers that the game gets.
test('only FrameScaler names Math.random, for the chance() that a game asks of it', () => {
  const lib = join(root, 'lib');
  const users = readdirSync(lib, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .filter((file) =>
      /Math\.random|\brandom\b.*= Math\b/.test(readFileSync(join(lib, file), 'utf8')),
    );
  expect(users).toEqual([join('timing', 'frame-scaler.ts')]);
});

test.each([
  ['equal', () => 16],
  ['rising', (n) => n],
  ['falling', (n) => -n],
  ['repeating', (n) => n % 3],
  ['sawtooth', (n) => n % 1024],
])('percentiles of %s values are exact, and draw no random number', (_, valueAt) => {
  const values = Float64Array.from({ length: 65_536 }, (_, n) => valueAt(n));
  const random = vi.spyOn(Math, 'random').mockReturnValue(1);
  onTestFinished(() => random.mockRestore());
  const { p50, p90, p99, p999, max } = summarize(values);
  expect(random).not.toHaveBeenCalled();
  values.sort();
  const exact = [500, 900, 990, 999, 1000].map((perMille) => nearestRank(values, perMille));
  expect([p50, p90, p99, p999, max]).toEqual(exact);
});
