import { expect, test } from 'vitest';
import { reportOf, sanitized, size, start, WAKERS } from './harness';

const durationMs = size.soakMs;

test.concurrent.each(WAKERS)(`%s neither drifts nor grows in ${durationMs} ms`, async (waker) => {
  const options = { timeout: durationMs + 60_000 };
  const report = await reportOf(start('soak', waker, { durationMs }, options));
  console.log(JSON.stringify(report));

  expect(report).toMatchObject({ waker, growth: { threads: 0, files: 0 } });
  expect(report.frames).toBeGreaterThan(Math.max(10, 0.75 * report.ticks));
  // In the full run, this is one part in a million.
  expect(Math.abs(report.driftMs)).toBeLessThan(0.45);
  // Compiled code accounts for up to 300 kB. Over the rush's 30,000 frames, 30 bytes in each show
  // here, and a kilobyte outside the heap shows below.
  expect(report.growth.heap).toBeLessThan(600e3);
  if (!sanitized) expect(report.growth.rss).toBeLessThan(20e6);
});
