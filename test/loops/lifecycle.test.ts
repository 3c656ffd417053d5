import { AsyncLocalStorage } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import { describe, expect, test } from 'vitest';
import { sleep } from '../../lib';
import { column, startVirtual, virtualLimiter } from '../support/virtual';

const aborted = { name: 'AbortError', code: 'ABORT_ERR' };

test('state goes from idle through running and paused to stopped, which is final', async () => {
  const { clock, limiter } = virtualLimiter({ fps: 50 });
  const states = [limiter.state];
  for (const act of ['waitSync', 'pause', 'resume', 'stop', 'stop', 'pause', 'resume']) {
    await limiter[act]();
    states.push(limiter.state);
  }
  expect(states).toEqual(['idle', 'running', 'paused', 'running', ...Array(4).fill('stopped')]);
  expect(() => limiter.start(() => {})).toThrow(/has stopped/);
  expect(() => limiter.waitSync()).toThrow(expect.objectContaining(aborted));
  await expect(limiter.wait()).rejects.toMatchObject(aborted);
  expect(clock.pending).toBe(0);
});

test('a second consumer is refused, and the first goes on', async () => {
  const { clock, limiter, frames } = startVirtual({ fps: 50 });
  expect(() => limiter.start(() => {})).toThrow(/one consumer/);
  expect(() => limiter.waitSync()).toThrow(/one consumer/);
  expect(() => limiter[Symbol.asyncIterator]()).toThrow(/one consumer/);
  await expect(limiter.wait()).rejects.toThrow(/one consumer/);
  await clock.runFor(40);
  expect(frames).toHaveLength(2);
});

test('waitSync() while paused throws', () => {
  const { limiter } = virtualLimiter({ fps: 50 });
  limiter.pause();
  expect(() => limiter.waitSync()).toThrow(/paused/);
});

test.each(['break', 'stop'])(
  'a for await loop ends on %s, and the limiter with it',
  async (how) => {
    const { clock, limiter } = virtualLimiter({ fps: 50 });
    const frames = [];
    const loop = (async () => {
      for await (const frame of limiter) if (frames.push(frame) === 3 && how === 'break') break;
    })();
    await clock.runFor(70);
    if (how === 'stop') await limiter.stop();
    await loop;
    expect([column(frames, 'time'), limiter.state]).toEqual([[20, 40, 60], 'stopped']);
  },
);

test('a signal stops it and rejects the pending wait, leaving no listener', async () => {
  const controller = new AbortController();
  const { limiter } = virtualLimiter({ fps: 50, signal: controller.signal });
  const pending = limiter.wait();
  controller.abort('why');
  await expect(pending).rejects.toMatchObject({ ...aborted, cause: 'why' });
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  expect(virtualLimiter({ fps: 50, signal: controller.signal }).limiter.state).toBe('stopped');
});

test.each([Symbol.dispose, Symbol.asyncDispose])('%s stops it', async (dispose) => {
  const { limiter } = startVirtual({ fps: 50 });
  await limiter[dispose]();
  expect(limiter.state).toBe('stopped');
});

describe('start()', () => {
  test('never overlaps frames', async () => {
    const { clock, limiter } = virtualLimiter({ fps: 100 });
    const frames = [];
    limiter.start((frame) => frames.push(frame) && sleep(25, { clock }));
    await clock.runFor(70);
    expect(column(frames, 'time')).toEqual([10, 35, 60]);
  });

  test("keeps the caller's AsyncLocalStorage context", async () => {
    const { clock, limiter } = virtualLimiter({ fps: 100 });
    const storage = new AsyncLocalStorage();
    const seen = [];
    storage.run('mine', () => limiter.start(async () => seen.push(storage.getStore())));
    await storage.run('other', () => clock.runFor(20));
    expect(seen).toEqual(['mine', 'mine']);
  });

  test('hands throws and rejections to onError, and goes on', async () => {
    const errors = [];
    const onError = (error, frame) => errors.push([error, frame.count]);
    const { clock, limiter } = virtualLimiter({ fps: 100, onError });
    limiter.start(({ count }) => {
      if (count === 1) throw 'thrown';
      return count === 2 ? Promise.reject('rejected') : undefined;
    });
    await clock.runFor(40);
    expect(errors).toEqual([
      ['thrown', 1],
      ['rejected', 2],
    ]);
    expect(limiter.stats().frames).toBe(4);
  });

  const callbacks = [
    ['an async function', (body) => async () => body()],
    ['a function that returns a promise', (body) => () => body()],
  ];

  test.each(callbacks)('with %s, stop() waits for the frame in flight', async (_, wrap) => {
    const { clock, limiter } = virtualLimiter({ fps: 100 });
    const order = [];
    limiter.start(wrap(() => sleep(5, { clock }).then(() => order.push('frame'))));
    await clock.runFor(12);
    const stopped = limiter.stop().then(() => order.push('stop'));
    await clock.runFor(50);
    await stopped;
    expect(order).toEqual(['frame', 'stop']);
  });

  test.each(callbacks)('with %s, awaiting stop() inside a frame does not hang', async (_, wrap) => {
    const { clock, limiter } = virtualLimiter({ fps: 100 });
    const ended = new Promise((resolve) => {
      limiter.start(
        wrap(() =>
          sleep(1, { clock })
            .then(() => limiter.stop())
            .then(resolve),
        ),
      );
    });
    await clock.runFor(50);
    await ended;
    expect(limiter.stats().frames).toBe(1);
  });
});
