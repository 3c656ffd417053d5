import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../lib';
import { column, startVirtual, virtualLimiter } from '../support/virtual';

test('work never adds to the period: tick n of a 20 Hz server is at 50 n ms', () => {
  const { clock, limiter } = virtualLimiter({ fps: 20 });
  const wrong = [];
  for (let tick = 1; tick <= 100_000; tick++) {
    if (limiter.waitSync().time !== 50 * tick) wrong.push(tick);
    clock.advance(20);
  }
  expect(wrong).toEqual([]);
});

test('the anchor is the first wait, whose frame is slot 1', () => {
  const { clock, limiter } = virtualLimiter({ periodMs: 20 });
  clock.advance(7);
  expect(limiter.waitSync()).toEqual({
    slot: 1,
    count: 1,
    deadline: 27,
    time: 27,
    deltaMs: 20,
    stepMs: 20,
    latenessMs: 0,
    skipped: 0,
    behind: 0,
    miss: null,
    leadMs: 0,
  });
});

test('slot 60,000 of 60000/1001 fps is due at exactly 1,001,000 ms', () => {
  const { limiter } = virtualLimiter({ fps: '60000/1001' });
  for (let slot = 1; slot < 60_000; slot++) limiter.waitSync();
  expect(limiter.waitSync()).toMatchObject({ slot: 60_000, deadline: 1_001_000 });
});

test('immediate makes the first frame slot 0, which ends no interval', async () => {
  const { clock, limiter, frames } = startVirtual({ fps: 50, immediate: true });
  expect(frames).toEqual([]);
  await clock.runFor(40);
  expect(column(frames, 'slot')).toEqual([0, 1, 2]);
  expect(column(frames, 'time')).toEqual([0, 20, 40]);
  expect(limiter.stats()).toMatchObject({ frames: 3, fps: 50, jitterMs: { max: 0 } });
});

test.each([3, -1e6 + 3, 1e6 + 3])('origin %d sets only the phase', (origin) => {
  const { clock, limiter } = virtualLimiter({ periodMs: 10, origin });
  clock.advance(25);
  expect(limiter.waitSync()).toMatchObject({ slot: 1, deadline: 33, stepMs: 10, skipped: 0 });
});

test('limiters with one origin share their deadlines to the last bit', () => {
  const { clock, limiter } = virtualLimiter({ fps: 144, origin: 0.1 });
  const early = Array.from({ length: 50 }, () => limiter.waitSync().deadline);
  clock.advance(1);
  const late = new FrameLimiter({ fps: 144, origin: 0.1, clock }).waitSync();
  expect(late.deadline).toBeGreaterThan(early.at(-1));
  expect(late.deadline).toBe(limiter.waitSync().deadline);
});

describe('a late frame', () => {
  test.each([
    ['skip', [16.67, 61.67, 66.67, 83.33], [0, 1, 0, 0], [0, 0, 0, 0]],
    ['catch-up', [16.67, 61.67, 66.67, 71.67], [0, 0, 0, 0], [0, 1, 1, 0]],
    ['re-anchor', [16.67, 61.67, 78.33, 95], [0, 0, 0, 0], [0, 0, 0, 0]],
  ])('under %s, after work of 45, 5 and 5 ms', async (whenLate, times, skipped, behind) => {
    const { clock, frames } = startVirtual({ fps: 60, whenLate }, (f) => (f.count === 1 ? 45 : 5));
    await clock.runFor(100);
    const first = frames.slice(0, 4);
    expect(column(first, 'time')).toEqual(times);
    expect(column(first, 'skipped')).toEqual(skipped);
    expect(column(first, 'behind')).toEqual(behind);
    expect(first[1].latenessMs).toBeCloseTo(28.33, 2);
  });

  test('after a 110 ms stall at 50 Hz runs at once, reports the gap and keeps the grid', async () => {
    const { clock, frames } = startVirtual({ fps: 50 }, (f) => (f.count === 1 ? 110 : 0));
    await clock.runFor(160);
    expect(column(frames, 'time')).toEqual([20, 130, 140, 160]);
    expect(frames[1]).toMatchObject({ slot: 6, skipped: 4, latenessMs: 90, stepMs: 100 });
  });

  test('re-anchors only if it is a miss', async () => {
    const { clock, frames } = startVirtual({ fps: 50, whenLate: 're-anchor' });
    clock.advance(20.5);
    await clock.runFor(19.5);
    clock.advance(22);
    await clock.runFor(20);
    expect(column(frames, 'deadline')).toEqual([20, 40, 62, 82]);
  });

  test('after 8 hours asleep catches up for maxCatchUpMs only', async () => {
    const { clock, limiter, frames } = startVirtual({ fps: 1000, whenLate: 'catch-up' });
    clock.advance(8 * 3_600_000);
    await clock.runFor(0);
    expect(frames).toHaveLength(251);
    expect(frames[0]).toMatchObject({ skipped: 8 * 3_600_000 - 251, behind: 250 });
    expect(limiter.history()).toEqual(frames.map((frame) => ({ ...frame, workMs: 0 })));
  });

  test('costs no time in proportion to the gap', () => {
    const { clock, limiter } = virtualLimiter({ fps: 100_000, whenLate: 'catch-up' });
    limiter.waitSync();
    clock.advance(1e11);
    // A loop over these slots would not end within the test's time.
    expect(limiter.waitSync().skipped).toBeGreaterThan(9e12);
  });

  test('lets an emulator with work of 25 and 5 ms in turn average 60 fps', async () => {
    const options = { fps: 60, whenLate: 'catch-up' };
    const { clock, limiter } = startVirtual(options, (f) => (f.count % 2 ? 5 : 25));
    await clock.runFor(10_000);
    expect(limiter.stats()).toMatchObject({ frames: 600, skipped: 0, fps: expect.closeTo(60, 6) });
  });

  test('that another limiter held up is reported as blocked, and does not drift', async () => {
    const { clock, limiter, frames } = startVirtual({ fps: 100 });
    new FrameLimiter({ fps: 20, origin: 7, clock }).start(() => clock.advance(8));
    await clock.runFor(1000);
    expect(frames.map((frame) => frame.deadline)).toEqual(frames.map((frame) => frame.count * 10));
    expect(limiter.stats()).toMatchObject({
      misses: { overrun: 0, blocked: 20, wake: 0 },
      latenessMs: { max: 5 },
    });
  });
});

describe('a new rate', () => {
  test('applies to the wait in progress, from the last deadline', async () => {
    const { clock, limiter, frames } = startVirtual({ fps: 144 });
    await clock.runFor(10);
    limiter.fps = 30;
    await clock.runFor(50);
    limiter.fps = 144;
    await clock.runFor(10);
    expect(column(frames, 'time')).toEqual([6.94, 40.28, 60, 66.94]);
    expect(column(frames, 'slot')).toEqual([1, 2, 3, 4]);
    expect(limiter.stats()).toMatchObject({ skipped: 0, misses: { overrun: 0 } });
  });

  test('goes to Infinity and back with no backlog', async () => {
    const { clock, limiter, frames } = startVirtual({ fps: 50 }, (frame) => {
      if (frame.count === 1) limiter.fps = Infinity;
      if (frame.count === 4) limiter.periodMs = 10;
      return 3;
    });
    await clock.runFor(50);
    expect(column(frames, 'time')).toEqual([20, 23, 26, 29, 39, 49]);
    expect(frames[2]).toMatchObject({ stepMs: 3, deltaMs: 3, latenessMs: 0 });
  });

  test('drops a backlog, while the same rate does nothing', () => {
    const { clock, limiter } = virtualLimiter({ fps: 100, whenLate: 'catch-up' });
    limiter.waitSync();
    clock.advance(100);
    limiter.fps = '100';
    expect(limiter.waitSync()).toMatchObject({ slot: 2, behind: 9 });
    limiter.fps = 50;
    expect(limiter.waitSync()).toMatchObject({ slot: 3, deadline: 110, behind: 0, skipped: 0 });
  });

  test('is the lowest of fps and all caps', () => {
    const { limiter } = virtualLimiter({ fps: 100 });
    limiter.setCap('battery', 25);
    limiter.setCap('menu', 50);
    expect([limiter.fps, limiter.effectiveFps, limiter.waitSync().stepMs]).toEqual([100, 25, 40]);
    limiter.setCap('battery', null);
    expect([limiter.effectiveFps, limiter.waitSync().stepMs]).toEqual([50, 20]);
  });
});

describe('a pause', () => {
  test.each([false, true])(
    'of 1 s, four times, leaves no burst or debt (keepGrid %s)',
    async (keepGrid) => {
      const { clock, limiter, frames } = startVirtual({ periodMs: 20, whenLate: 'catch-up' });
      for (let pause = 0; pause < 4; pause++) {
        await clock.runFor(107);
        limiter.pause();
        const before = frames.length;
        await clock.runFor(1000);
        expect(frames).toHaveLength(before);
        limiter.resume({ keepGrid });
      }
      await clock.runFor(20);
      expect(frames.at(-1).deadline).toBe(4440);
      expect(new Set([...column(frames, 'deltaMs'), ...column(frames, 'stepMs')])).toEqual(
        new Set([20]),
      );
      expect(limiter.stats()).toMatchObject({ skipped: 0, fps: 50, latenessMs: { max: 0 } });
    },
  );

  test('holds a first wait, and reset() restarts the grid', async () => {
    const { clock, limiter } = virtualLimiter({ periodMs: 20 });
    limiter.pause();
    const first = limiter.wait();
    await clock.runFor(105);
    limiter.resume();
    await clock.runFor(10);
    limiter.reset();
    await clock.runFor(20);
    expect(await first).toMatchObject({ slot: 1, time: 135, deltaMs: 20 });
  });
});
