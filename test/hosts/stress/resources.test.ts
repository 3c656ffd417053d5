import { describe, expect, test } from 'vitest';
import { NATIVE_WAKERS, reportOf, size, start, WAKERS } from './harness';
import { ALL_STYLES } from './styles';

describe('with no file descriptor left', () => {
  const options = { launcher: ['sh', '-c', 'ulimit -n 128 && exec "$@"', 'sh'] };
  const frames = Object.fromEntries(ALL_STYLES.map((style) => [style, 10]));

  test.each(WAKERS)('%s paces, on a thread if it needed a descriptor', async (waker) => {
    const report = await reportOf(start('no-files', waker, { addonLoaded: true }, options));
    expect(report).toMatchObject({ frames, waker: waker === 'timerfd' ? 'thread' : waker });
  });

  test('an addon that cannot be opened gives way to JavaScript, with one warning', async () => {
    const { code, stderr, report } = await start('no-files', 'timerfd', {}, options).ended;
    expect(stderr.match(/FRAME_PACER_FALLBACK/g)).toHaveLength(1);
    expect(report).toMatchObject({ frames, backend: 'js' });
    expect(report.fallbackReason).toMatch(/too many open files/i);
    expect(code).toBe(0);
  });
});

test.each(WAKERS)('with %s, a dropped limiter is collected unless it is running', async (waker) => {
  const { survivors, growth, ranOn } = await reportOf(start('drop', waker));
  expect(survivors).toSatisfy((counts) => Math.max(...Object.values(counts)) === 0);
  expect(growth).toMatchObject({ threads: 0, files: 0 });
  expect(ranOn).toBe(true);
});

describe.each(WAKERS)('with %s, loading the package afresh leaves nothing', (waker) => {
  test.concurrent.each([
    { loads: size.loads, atOnce: 1 },
    { loads: 20, atOnce: 10 },
  ])('after $loads loads, $atOnce at a time', async (input) => {
    const report = await reportOf(start('reload', waker, input));
    expect(report).toMatchObject({ waker, growth: { threads: 0, files: 0 } });
    // A load that is kept takes over 100 kB.
    expect(report.growth.heap).toBeLessThan(1.5e6);
  });
});

test.each(NATIVE_WAKERS)('the addon refuses wrong arguments, and %s still wakes', async (waker) => {
  const report = await reportOf(start('misuse-addon', waker, { waker }));
  expect(report).toMatchObject({ opened: true, problems: [] });
  expect(report.calls).toBeGreaterThan(500);
});
