import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FrameLimiter, sleep, sleepUntil } from '../../lib';
import { fakeSystem } from '../support/fake-backend';

const HOUR_MS = 3_600_000;
const slowToWake = { wakeFor: (time) => time + 0.05 };

describe('every due wait gets its turn', () => {
  test.each([250, Infinity])(
    'beside an overloaded limiter that catches up for %d ms',
    async (maxCatchUpMs) => {
      const { os, clock } = fakeSystem(slowToWake);
      const options = { fps: 100, whenLate: 'catch-up', maxCatchUpMs, clock };
      new FrameLimiter(options).start(() => os.work(12));
      const other = new FrameLimiter({ fps: 50, clock }).start(() => {});
      await os.runFor(2000);
      other.resetStats();
      const began = os.time;
      const slept = sleep(10, { clock }).then(() => os.time - began);
      await os.runFor(1000);
      expect(other.stats().frames).toBeGreaterThanOrEqual(41);
      expect(await slept).toBeLessThanOrEqual(10 + 12 + 0.1);
    },
  );

  test('beside a loop of sleeps until a time that has passed', async () => {
    const { os, clock } = fakeSystem(slowToWake);
    let ready = false;
    sleep(5, { clock }).then(() => {
      ready = true;
    });
    const polling = (async () => {
      while (!ready) await sleepUntil(-1, { clock }).then(() => os.work(0.1));
      return os.time;
    })();
    await os.runFor(50);
    expect(ready).toBe(true);
    expect(await polling).toBeLessThan(5.3);
  });
});

test('sleeps that are due in an hour do not delay a loop that has little time to spare', async () => {
  const { os, clock } = fakeSystem(slowToWake);
  for (let n = 0; n < 1000; n++) sleep(HOUR_MS + n / 100, { clock });
  const limiter = new FrameLimiter({ fps: 60, clock }).start(() => os.work(16));
  await os.runFor(2000);
  expect(limiter.stats()).toMatchObject({ latenessMs: { max: 0 }, misses: { overrun: 0 } });
});

test('a wait gets its own margin, whatever that of the wait before it', async () => {
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + 1 });
  const times = [];
  clock.schedule(10, () => times.push(os.time), { spinMs: 0 });
  clock.schedule(10.01, () => times.push(os.time), { spinMs: 2 });
  await os.runFor(20);
  expect(times).toEqual([10, 10.01]);
});

test('limiters that are late for one another on one grid were blocked', async () => {
  const { os, clock } = fakeSystem(slowToWake);
  const limiters = Array.from({ length: 100 }, () =>
    new FrameLimiter({ fps: 60, origin: 0, clock }).start(() => os.work(0.03)),
  );
  await os.runFor(1000);
  const total = (cause) => limiters.reduce((sum, each) => sum + each.counts().misses[cause], 0);
  expect(total('blocked')).toBeGreaterThan(3000);
  expect([total('wake'), total('overrun')]).toEqual([0, 0]);
});

test('thousands of slow limiters still share wakes beside a fast one', async () => {
  const { os, clock } = fakeSystem(slowToWake);
  for (let n = 0; n < 10_000; n++) {
    new FrameLimiter({ fps: 2, origin: n / 20, statsWindow: 1, clock }).start(() => {});
  }
  const fast = new FrameLimiter({ fps: 1000, clock }).start(() => {});
  await os.runFor(1000);
  expect(fast.stats()).toMatchObject({ skipped: 0, latenessMs: { p90: 0 } });
  expect(os.wakes).toBeLessThan(2100);
  expect(os.spunMs).toBeLessThan(110);
});

test('any number of waits on one signal add one listener, and all end with it', async () => {
  const { os, clock } = fakeSystem();
  const controller = new AbortController();
  const options = { clock, signal: controller.signal };
  const limiters = Array.from({ length: 2000 }, () =>
    new FrameLimiter({ fps: 1, ...options }).start(() => {}),
  );
  const sleeps = Array.from({ length: 2000 }, (_, n) => sleep(n % 2 ? 5 : HOUR_MS, options));
  await os.runFor(10);
  expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
  controller.abort();
  const ends = (await Promise.allSettled(sleeps)).map(({ status }) => status);
  expect(ends).toEqual(ends.map((_, n) => (n % 2 ? 'fulfilled' : 'rejected')));
  expect(limiters.every(({ state }) => state === 'stopped')).toBe(true);
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  expect(os.wakeTime).toBeUndefined();
});

describe('in any mix of limiters and sleeps', () => {
  const RUN_MS = 150;
  const tenths = (most) => fc.nat(most * 10).map((n) => n / 10);
  const spinMs = fc.constantFrom('auto', 'auto', 0, 0.3, 3);
  const mixes = fc.record({
    overshootMs: tenths(1),
    loops: fc.array(
      fc.record({
        fps: fc.constantFrom(20, 60, 144, 500, 2000),
        whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
        workMs: fc.oneof(fc.constant(0.01), tenths(15)),
        byPromise: fc.boolean(),
        spinMs,
      }),
      { maxLength: 5 },
    ),
    sleeps: fc.array(fc.record({ time: tenths(RUN_MS).map((ms) => ms - 20), spinMs })),
  });

  /** Returns every release: who had it, when its wait was due, and when it came. */
  async function play({ overshootMs, loops, sleeps }, farWaits = []) {
    const { os, clock } = fakeSystem({ wakeFor: (time) => time + overshootMs });
    const releases = [];
    for (const { time, spinMs } of farWaits) clock.schedule(time, () => {}, { spinMs });
    for (const [who, { workMs, byPromise, ...options }] of loops.entries()) {
      const limiter = new FrameLimiter({ ...options, clock });
      let askedAt = 0;
      const onFrame = ({ time, latenessMs }) => {
        releases.push({ who, due: Math.max(time - latenessMs, askedAt), time: os.time });
        os.work(workMs);
        askedAt = os.time;
      };
      if (!byPromise) limiter.start(onFrame);
      else limiter.start(async (frame) => onFrame(await frame));
    }
    for (const [n, { time, spinMs }] of sleeps.entries()) {
      sleepUntil(time, { clock, spinMs }).then(() =>
        releases.push({ who: `sleep ${n}`, due: Math.max(time, 0), time: os.time }),
      );
    }
    await os.runFor(RUN_MS + 100);
    return releases;
  }

  test('no wait is early, and none is passed over by one that fell due later', async () => {
    await fc.assert(
      fc.asyncProperty(mixes, async (mix) => {
        const releases = await play(mix);
        const faults = releases.filter(
          ({ due, time }, n) => time < due - 1e-9 || due < (releases[n - 1]?.due ?? 0) - 1e-9,
        );
        expect(faults).toEqual([]);
        const served = new Set(releases.map(({ who }) => who));
        expect(served.size).toBe(mix.loops.length + mix.sleeps.length);
      }),
      { numRuns: 100 },
    );
  });

  test("a wait that is not due soon changes no other's timing", async () => {
    const far = fc.record({ time: tenths(1000).map((ms) => 1000 + ms), spinMs });
    await fc.assert(
      fc.asyncProperty(mixes, fc.array(far, { minLength: 1, size: 'large' }), async (mix, far) => {
        expect(await play(mix, far)).toEqual(await play(mix));
      }),
      { numRuns: 60 },
    );
  });
});
