import { expect, test } from 'vitest';
import { reportOf, sanitized, size, start, WAKERS } from './harness';

const durationMs = size.soakMs;

test.concurrent.each(WAKERS)(`%s neither drifts nor grows in ${durationMs} ms`, async (waker) => {
  const options = { timeout: durationMs + 60_000 };
  const report = await reportOf(start('soak', waker, { durationMs }, options));
  console.log(JSON.stringify(report));

  expect(report).toMatchObject({ waker, growth: { threads: 0, files: 0 } });
  expect(report.frames).toBeGreaterThan(10);
  // In the full run, this is one part in a million.
  expect(Math.abs(report.driftMs)).toBeLessThan(0.45);
  // Compiled code accounts for a few hundred kB. In the full run, 25 bytes a frame would show.
  expect(report.growth.heap).toBeLessThan(1e6);
  if (!sanitized) expect(report.growth.rss).toBeLessThan(20e6);
});
