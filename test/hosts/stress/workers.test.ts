import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PROMPT_MS, reportOf, sanitized, size, start, WAKERS } from './harness';
import { ENDLESS_MS } from './probe';
import { ALL_STYLES } from './styles';

const step = fc.record({
  style: fc.constantFrom(...ALL_STYLES),
  // At the shortest period the thread is mostly in a wake or a frame; at the longest, in a wait.
  periodMs: fc.constantFrom(0.05, 1, 7, ENDLESS_MS),
  from: fc.constantFrom('spawn', 'online', 'waiting', 'waiting', 'waiting'),
  afterMs: fc.nat(25),
});

describe.each(WAKERS)('with %s', (waker) => {
  const count = size.terminations / 2;

  test.each([
    ['only they load the addon', false],
    ['the main thread paces too', true],
  ])(`${count} workers end promptly and leave nothing, when %s`, async (_, hostPaces) => {
    const plan = fc.sample(step, { numRuns: count, unbiased: true });
    const options = { timeout: 60_000 + count * 1000 };
    const report = await reportOf(start('terminate', waker, { plan, hostPaces }, options));

    expect(report).toMatchObject({ terminated: count, wakers: [waker] });
    expect(report.hostFrames > 0).toBe(hostPaces);
    expect(report.slowestMs).toBeLessThan(PROMPT_MS);
    expect(report.growth).toMatchObject({ threads: 0, files: 0 });
    // A worker takes about 10 MB. Smaller leaks are for LeakSanitizer to find.
    if (!sanitized) expect(report.growth.rss).toBeLessThan(40e6);
  });

  // V8 looks for a termination less often in a loop that has run for a while.
  test('a worker that has been spinning for long ends promptly', async () => {
    const plan = [{ style: 'blocking spin', periodMs: ENDLESS_MS, from: 'waiting', afterMs: 1500 }];
    const report = await reportOf(start('terminate', waker, { plan }));
    expect(report.terminated).toBe(1);
    expect(report.slowestMs).toBeLessThan(PROMPT_MS);
  });
});
