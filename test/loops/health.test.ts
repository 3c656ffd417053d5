import { describe, expect, test } from 'vitest';
import { FrameLimiter, GameLoop, MediaClock } from '../../lib';
import { fakeSystem } from '../support/fake-backend';
import { evaluate } from '../support/run-node';

const hang = () => new Promise(() => {});

describe("a GameLoop's totals", () => {
  async function overloaded(options = {}) {
    const { os, clock } = fakeSystem();
    const calls = { count: 0 };
    const update = () => {
      calls.count += 1;
      os.work(55);
    };
    const began = clock.now();
    const loop = new GameLoop({ tickRate: 20, update, clock, ...options }).start();
    await os.runFor(60_000);
    return { os, loop, calls, due: (clock.now() - began) / 50 };
  }

  test.each([{}, { origin: -1e6 }])(
    'account for every tick of an overload: %o',
    async (options) => {
      const { loop, calls, due } = await overloaded(options);
      const { frames, ticks, droppedTicks } = loop.counts();
      expect(ticks).toBe(calls.count);
      expect(frames).toBeLessThan(ticks / 1.9);
      expect(droppedTicks).toBeGreaterThan(95);
      // Five steps may be owed, and those that fell due during the last frame are not counted yet.
      expect(due - ticks - droppedTicks).toBeGreaterThanOrEqual(0);
      expect(due - ticks - droppedTicks).toBeLessThan(8);
      expect(loop.stats()).toMatchObject(loop.counts());
    },
  );

  test.each([
    ['the loop', (loop) => loop.resetStats()],
    ['its limiter', (loop) => loop.limiter.resetStats()],
  ])('start again with resetStats() on %s', async (_, reset) => {
    const { os, loop } = await overloaded();
    const before = loop.counts();
    reset(loop);
    expect(loop.counts()).toMatchObject({ frames: 0, ticks: 0, droppedTicks: 0 });
    await os.runFor(5000);
    const { ticks, droppedTicks } = loop.counts();
    expect(ticks).toBe(loop.tick - before.ticks);
    expect(droppedTicks).toBeGreaterThan(5);
    expect(droppedTicks).toBeCloseTo(loop.logic.droppedTicks - before.droppedTicks);
  });
});

describe('overdueMs', () => {
  test('grows while an async tick hangs, and is 0 unless the loop is running', async () => {
    const { os, clock } = fakeSystem();
    const update = (_, tick) => (tick === 3 ? hang() : undefined);
    const loop = new GameLoop({ tickRate: 20, update, clock });
    await os.runFor(1000);
    expect(loop.overdueMs).toBe(0);
    loop.start();
    for (let elapsed = 0; elapsed < 190; elapsed += 19) {
      await os.runFor(19);
      expect(loop.overdueMs).toBe(0);
    }
    await os.runFor(60_010);
    expect(loop.overdueMs).toBeCloseTo(60_000, 0);
    loop.pause();
    await os.runFor(1000);
    expect(loop.overdueMs).toBe(0);
    loop.resume();
    await os.runFor(1050);
    expect(loop.overdueMs).toBeCloseTo(61_050, 0);
    loop.stop();
    expect(loop.overdueMs).toBe(0);
  });

  test('counts from where a lead starts the frame, and ends with the frame', async () => {
    const { os, clock } = fakeSystem();
    const limiter = new FrameLimiter({ fps: 20, leadMs: 10, clock }).start(() => {});
    os.work(45);
    expect(limiter.overdueMs).toBeCloseTo(5, 1);
    await os.runFor(1);
    expect(limiter.overdueMs).toBe(0);
  });

  test('sees a wait() loop that no longer asks', async () => {
    const { os, clock } = fakeSystem();
    const limiter = new FrameLimiter({ fps: 20, clock });
    limiter.wait();
    await os.runFor(400);
    expect(limiter.overdueMs).toBeCloseTo(300, 0);
  });

  test('is the age of the frame in progress when uncapped', async () => {
    const { os, clock } = fakeSystem();
    const limiter = new FrameLimiter({ fps: Infinity, clock }).start(hang);
    await os.runFor(400);
    expect(limiter.overdueMs).toBeCloseTo(400, 0);
  });

  test('takes neither a jump nor a pause of the clock for a delay', async () => {
    const { os, clock } = fakeSystem();
    const media = new MediaClock({ clock });
    const healthy = new FrameLimiter({ fps: 20, clock: media }).start(() => {});
    const hung = new FrameLimiter({ fps: 20, clock: media }).start(hang);
    await os.runFor(210);
    media.seek(3_600_000);
    expect([healthy.overdueMs, hung.overdueMs]).toEqual([0, 0]);
    await os.runFor(1010);
    expect(healthy.overdueMs).toBe(0);
    expect(hung.overdueMs).toBeGreaterThan(950);
    expect(hung.overdueMs).toBeLessThan(1011);
    media.pause();
    expect(hung.overdueMs).toBe(0);
  });
});

test('a GameLoop lets the process end after unref(), and holds it again after ref()', async () => {
  const seen = await evaluate(`
    const { GameLoop } = require('frame-pacer');
    const forgotten = new GameLoop({ update() {} }).start().unref();
    return new Promise((resolve) => {
      const update = () => {
        resolve([forgotten.hasRef(), held.hasRef()]);
        held.stop();
      };
      const held = new GameLoop({ update }).unref().start().ref();
    });`);
  expect(seen).toEqual([false, true]);
});
