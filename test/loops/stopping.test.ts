import { describe, expect, test, vi } from 'vitest';
import { FrameLimiter, GameLoop, sleep } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { evaluate } from '../support/run-node';

test.each([2, 3])('%d async frames that each stop all the limiters all end', async (count) => {
  const clock = new VirtualClock();
  const limiters = Array.from({ length: count }, () => new FrameLimiter({ fps: 100, clock }));
  let ended = 0;
  for (const limiter of limiters) {
    limiter.start(async () => {
      await sleep(1, { clock });
      await Promise.all(limiters.map((each) => each.stop()));
      ended += 1;
    });
  }
  await clock.runFor(50);
  expect(ended).toBe(count);
});

test("a child loop may await its parent's stop(), while the parent's frame awaits it", async () => {
  const clock = new VirtualClock();
  const order = [];
  const parent = new FrameLimiter({ fps: 100, clock }).start(async () => {
    await new Promise((resolve) => {
      const child = new FrameLimiter({ fps: 100, clock }).start(async () => {
        await parent.stop();
        order.push('child');
        resolve(child.stop());
      });
    });
    order.push('parent');
  });
  await clock.runFor(50);
  expect(order).toEqual(['child', 'parent']);
});

test("a frame that stops an unrelated limiter waits for that one's frame", async () => {
  const clock = new VirtualClock();
  const order = [];
  const slow = new FrameLimiter({ fps: 100, clock }).start(async () => {
    await sleep(30, { clock });
    order.push('frame');
  });
  const other = new FrameLimiter({ fps: 50, clock }).start(async () => {
    await Promise.all([slow.stop(), other.stop()]);
    order.push('stopped');
  });
  await clock.runFor(100);
  expect(order).toEqual(['frame', 'stopped']);
});

test('promises are tracked only while some loop is returning them', async () => {
  const tracked = await evaluate(`
    const { executionAsyncId } = require('node:async_hooks');
    // Only a tracked promise runs its continuation under an id of its own.
    const isTracked = async () => {
      await null;
      const first = executionAsyncId();
      await null;
      return executionAsyncId() !== first;
    };
    const clock = new (require('frame-pacer/testing').VirtualClock)();
    const limiter = new pacer.FrameLimiter({ fps: 1000, clock });
    limiter.start(({ count }) => count % 200 === 0 && Promise.resolve());
    const seen = [];
    for (const frames of [5, 200, 100, 100]) {
      await clock.runFor(frames, { settle: false });
      seen.push(await isTracked());
    }
    await limiter.stop();
    return [...seen, await isTracked()];`);
  expect(tracked).toEqual([false, true, false, true, false]);
});

describe('in a promise from a function that has returned none before', () => {
  /** Calls `frame(loop, nap)` from a plain `update`, in its second tick. */
  function startPlain(clock, frame) {
    const nap = () => sleep(1, { clock });
    const update = (_, tick) => tick === 2 && frame(loop, nap);
    const loop = new GameLoop({ tickRate: 100, clock, update }).start();
    return loop;
  }

  const afterNap = (stop) => async (loop, nap) => {
    await nap();
    await stop(loop);
  };
  const deep = async (loop, depth) => void (await (depth ? deep(loop, depth - 1) : loop.stop()));

  test.each([
    ['await', afterNap((loop) => loop.stop())],
    ['then', (loop, nap) => nap().then(() => loop.stop())],
    ['Promise.all', afterNap((loop) => Promise.all([loop.stop(), loop.stop()]))],
    ['50 async functions', afterNap((loop) => deep(loop, 50))],
  ])('the frame may wait for its own stop() through %s', async (_, frame) => {
    const clock = new VirtualClock();
    const limit = Error.stackTraceLimit;
    let ended = 0;
    startPlain(clock, (loop, nap) => frame(loop, nap).then(() => ended++));
    await clock.runFor(50);
    expect([ended, Error.stackTraceLimit]).toEqual([1, limit]);
  });

  test.each(['plain', 'async'])(
    'it and another frame, %s, may each stop both loops',
    async (kind) => {
      const clock = new VirtualClock();
      let ended = 0;
      const frame = async () => {
        await sleep(1, { clock });
        await Promise.all(loops.map((loop) => loop.stop()));
        ended += 1;
      };
      const other =
        kind === 'plain'
          ? startPlain(clock, frame)
          : new FrameLimiter({ fps: 50, clock }).start(frame);
      const loops = [startPlain(clock, frame), other];
      const warn = vi.spyOn(process, 'emitWarning');
      await clock.runFor(50);
      expect([ended, warn.mock.calls]).toEqual([2, []]);
      warn.mockRestore();
    },
  );

  test.concurrent.for([
    [700, []],
    [1400, ['FRAME_PACER_STOP_WAITING']],
  ])('stop() waits out a save of %d ms, with the warnings %j', async ([ms, codes], { expect }) => {
    const seen = await evaluate(`
      const seen = [];
      process.on('warning', ({ code }) => seen.push(code));
      const save = () => new Promise((resolve) => setTimeout(resolve, ${ms})).then(() => seen.push('saved'));
      let loop;
      await new Promise((saving) => {
        const update = (_, tick) => (tick === 2 ? (saving(), save()) : undefined);
        loop = new pacer.GameLoop({ tickRate: 100, update }).start();
      });
      await loop.stop();
      return seen;`);
    expect(seen).toEqual([...codes, 'saved']);
  });
});

test("a loop that another's frame started keeps nothing of the rounds before", async () => {
  const body = `
    const storage = new (require('node:async_hooks').AsyncLocalStorage)();
    const stores = [];
    return new Promise(function round(finish) {
      const store = {};
      stores.push(new WeakRef(store));
      const update = async () => {
        if (stores.length === 30) {
          gc();
          finish(stores.filter((ref) => ref.deref()).length);
        } else round(finish);
        await loop.stop();
      };
      const loop = storage.run(store, () => new pacer.GameLoop({ tickRate: 500, update }).start());
    });`;
  expect(await evaluate(body, { flags: ['--expose-gc'] })).toBeLessThanOrEqual(3);
});
