import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../lib';
import { seeded } from '../../sim/random';
import { fakeSystem } from '../support/fake-backend';
import { column, startVirtual, virtualLimiter } from '../support/virtual';

test('a frame starts its lead before its deadline, and is punctual by that', async () => {
  const { clock, limiter, frames } = startVirtual({ fps: 50, leadMs: 5 }, () => 4);
  await clock.runFor(60);
  expect(column(frames, 'time')).toEqual([15, 35, 55]);
  expect(column(frames, 'deadline')).toEqual([20, 40, 60]);
  for (const frame of frames) expect(frame).toMatchObject({ leadMs: 5, stepMs: 20, deltaMs: 20 });
  expect(limiter.stats()).toMatchObject({
    latenessMs: { max: 0 },
    jitterMs: { max: 0 },
    misses: { overrun: 0 },
  });
});

test('a lead is never longer than a period, and an uncapped frame has none', () => {
  const { limiter } = virtualLimiter({ fps: 50, leadMs: 500 });
  expect(limiter.waitSync()).toMatchObject({ leadMs: 20 });
  limiter.fps = Infinity;
  expect(limiter.waitSync()).toMatchObject({ leadMs: 0, miss: null });
});

describe('work that ends past its deadline', () => {
  test('is an overrun of that frame', async () => {
    const work = ({ count }) => (count === 2 ? 6 : 5);
    const { clock, limiter } = startVirtual({ fps: 50, leadMs: 5 }, work);
    await clock.runFor(61);
    expect(limiter.history().map(({ miss }) => miss)).toEqual([null, 'overrun', null]);
    expect(limiter.counts().misses).toEqual({ overrun: 1, blocked: 0, wake: 0 });
  });

  test('is none if endWork() came in time', () => {
    const { clock, limiter } = virtualLimiter({ fps: 50, leadMs: 5 });
    for (let frame = 0; frame < 4; frame++) {
      limiter.waitSync();
      clock.advance(3);
      limiter.endWork();
      clock.advance(4);
      limiter.endWork();
    }
    expect(limiter.stats()).toMatchObject({ misses: { overrun: 0 }, workMs: { max: 3 } });
  });
});

describe("leadMs: 'auto'", () => {
  test('follows the work up and down, while steps and jitter stay clean', async () => {
    const random = seeded();
    let workMs = 2;
    const { clock, limiter, frames } = startVirtual(
      { fps: 60, leadMs: 'auto' },
      () => workMs + 0.2 * random(),
    );
    const leadAfter = (ms) => clock.runFor(ms).then(() => frames.at(-1).leadMs);
    expect(await leadAfter(20_000)).toSatisfy((ms) => ms > 2.15 && ms < 2.6);
    workMs = 8;
    expect(await leadAfter(200)).toBeGreaterThan(8);
    await leadAfter(5000);
    workMs = 2;
    expect(await leadAfter(10_000)).toBeLessThan(3);
    expect(new Set(column(frames, 'stepMs'))).toEqual(new Set([16.67]));
    expect(limiter.stats().jitterMs.p99).toBeLessThan(1e-6);
  });

  test('never starts a frame before its plan, on a timer that oversleeps', async () => {
    const random = seeded();
    const { os, clock } = fakeSystem({ wakeFor: (time) => time + 0.2 * random() });
    const earliness = [];
    new FrameLimiter({ fps: 144, leadMs: 'auto', clock }).start(({ deadline, leadMs }) => {
      earliness.push(deadline - leadMs - os.time);
      os.work(1 + 3 * random());
    });
    await os.runFor(3000);
    expect(earliness.length).toBeGreaterThan(420);
    expect(Math.max(...earliness)).toBeLessThanOrEqual(0);
  });
});

test.each([
  [{ leadMs: -1 }, /leadMs/],
  [{ leadMs: NaN }, /leadMs/],
  [{ leadMs: 'Auto' }, /leadMs.*"auto" or a number/],
  [{ leadMs: 'auto', missRate: 0 }, /missRate/],
  [{ leadMs: 'auto', missRate: 1 }, /missRate/],
])('%o is refused', (options, message) => {
  expect(() => virtualLimiter({ fps: 60, ...options })).toThrow(message);
});
