import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { FrameLimiter, now, sleep, sleepSync } from '../../lib';
import { setDefaultClock, timerClock, VirtualClock } from '../../lib/testing';
import { runScript } from '../support/run-node';

afterEach(() => {
  vi.useRealTimers();
  setDefaultClock(null);
});

test('under fakes, a wait fires once, in the first whole millisecond after its deadline', () => {
  vi.useFakeTimers();
  const delay = fc.oneof(fc.double({ min: -5, max: 50, noNaN: true }), fc.constant(2 ** 32 + 0.5));
  fc.assert(
    fc.property(delay, (ms) => {
      const began = timerClock.now();
      const fired = [];
      timerClock.schedule(began + ms, () => fired.push(timerClock.now()));
      expect(fired).toEqual([]);
      vi.runAllTimers();
      expect(fired).toEqual([Math.max(began, Math.ceil(began + ms))]);
    }),
  );
});

test('it follows Date where that is faked and performance is not', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  const limiter = new FrameLimiter({ fps: 50, clock: timerClock }).start(() => {});
  await vi.advanceTimersByTimeAsync(1000);
  expect(limiter.counts().frames).toBe(50);
});

test('a real wait can be cancelled after fakes have come', async () => {
  const callback = vi.fn();
  const handle = timerClock.schedule(timerClock.now() + 1, callback);
  vi.useFakeTimers();
  handle.cancel();
  vi.useRealTimers();
  await sleep(5, { clock: timerClock });
  expect(callback).not.toHaveBeenCalled();
});

test('without fakes it keeps real time, and is never early', async () => {
  for (const wait of [sleep, sleepSync]) {
    for (const ms of [0.1, 1, 2.5, 25]) {
      const began = performance.now();
      await wait(ms, { clock: timerClock });
      expect(performance.now()).toBeGreaterThanOrEqual(began + ms);
    }
  }
});

test('a blocking wait under fakes is an error, not a hang', () => {
  vi.useFakeTimers();
  sleepSync(0, { clock: timerClock });
  expect(() => sleepSync(1e6, { clock: timerClock })).toThrow(/would never end/);
});

test('an unreferenced limiter lets the process end', async () => {
  const result = await runScript(`const { timerClock } = require('frame-pacer/testing');
    new pacer.FrameLimiter({ fps: 100, clock: timerClock }).start(() => {}).unref();
    await pacer.sleep(30, { clock: timerClock });
    console.log('slept');`);
  expect(result).toMatchObject({ code: 0, stdout: 'slept\n' });
});

test('the default clock is that of now() and of what is made next, until it is unset', async () => {
  const [first, second] = [new VirtualClock(), new VirtualClock()];
  setDefaultClock(first);
  const limiter = new FrameLimiter({ fps: 10 });
  setDefaultClock(second);
  limiter.waitSync();
  sleepSync(7);
  expect([first.now(), second.now(), now()]).toEqual([100, 7, 7]);

  expect(() => setDefaultClock(undefined)).toThrow(/must be a Clock/);
  expect(now()).toBe(7);
  setDefaultClock(null);
  const before = performance.now();
  expect(now()).toBeGreaterThan(before - 1);
});
