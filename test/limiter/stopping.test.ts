import { expect, test } from 'vitest';
import { FrameLimiter, sleep } from '../../lib';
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

test('promises are no longer tracked once the last async limiter has stopped', async () => {
  const tracked = await evaluate(`
    const { executionAsyncId } = require('node:async_hooks');
    // Only a tracked promise runs its continuation under an id of its own.
    const isTracked = async () => {
      await null;
      const first = executionAsyncId();
      await null;
      return executionAsyncId() !== first;
    };
    const before = await isTracked();
    const limiter = new pacer.FrameLimiter({ fps: 500 });
    await new Promise((resolve) => limiter.start(async ({ count }) => count === 3 && resolve()));
    await limiter.stop();
    return [before, await isTracked()];`);
  expect(tracked).toEqual([false, false]);
});
