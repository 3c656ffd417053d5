import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test } from 'vitest';
import { FrameLimiter, sleep } from '../../lib';
import { fakeSystem } from '../support/fake-backend';
import { startVirtual, virtualLimiter } from '../support/virtual';

function listen(listener) {
  subscribe('frame-pacer:frame', listener);
  onTestFinished(() => void unsubscribe('frame-pacer:frame', listener));
}

test('a frame says why it was late, as it is delivered and in the history', async () => {
  let oversleep = 0;
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + oversleep });
  const misses = [];
  const limiter = new FrameLimiter({ fps: 50, clock }).start(({ count, miss }) => {
    misses.push(miss);
    oversleep = count === 1 ? 5 : 0;
    if (count === 3) os.work(25);
  });
  await os.runFor(110);
  os.work(15);
  await os.runFor(1);
  expect(misses).toEqual([null, 'wake', null, 'overrun', null, 'blocked']);
  expect(limiter.history().map(({ miss }) => miss)).toEqual(misses);
  const { frames, skipped, misses: totals } = limiter.stats();
  expect(limiter.counts()).toEqual({ frames, skipped, misses: totals });
});

test('only a finished frame has a workMs, which covers what its callback awaits', async () => {
  const { clock, limiter } = virtualLimiter({ fps: 50 });
  limiter.start(({ count }) => sleep(count, { clock }));
  await clock.runFor(61);
  expect(limiter.history().map(({ workMs }) => workMs)).toEqual([1, 2, undefined]);
  expect(limiter.stats().workMs).toMatchObject({ mean: 1.5, max: 2 });
});

test('the channel gets each frame after its work, the last one too', async () => {
  const messages = [];
  listen((message) => messages.push(message));
  const { clock, frames } = startVirtual({ fps: 50, name: 'room' }, () => 3);
  await clock.runFor(45);
  expect(messages).toEqual(frames.map((frame) => ({ name: 'room', frame, workMs: 3 })));

  const blocking = virtualLimiter({ fps: 50 });
  const frame = blocking.limiter.waitSync();
  blocking.clock.advance(2);
  await blocking.limiter.stop();
  expect(messages.slice(2)).toEqual([{ name: undefined, frame, workMs: 2 }]);
});

test.each(['start', 'wait', 'waitSync'])(
  'a subscriber may stop a limiter that is run by %s()',
  async (how) => {
    const { clock, limiter } = virtualLimiter({ fps: 50 });
    listen(() => limiter.stop());
    const run = async () => {
      if (how === 'start') limiter.start(() => {});
      else for (;;) await limiter[how]();
    };
    const ended = run().catch((error) => error.name);
    await clock.runFor(100);
    expect(await ended).toBe(how === 'start' ? undefined : 'AbortError');
    expect([limiter.counts().frames, clock.pending]).toEqual([1, 0]);
  },
);

test('a name must be a string', () => {
  expect(virtualLimiter({ fps: 50, name: 'room' }).limiter.name).toBe('room');
  expect(() => virtualLimiter({ fps: 50, name: 7 })).toThrow(/name.*string.*7/);
});

test.each(['wait', 'waitSync'])('the pause of a %s() loop is in no statistic', async (method) => {
  const { clock, limiter } = virtualLimiter({ fps: 100, leadMs: 5 });
  const take = (ms) => Promise.all([limiter[method](), method === 'wait' && clock.runFor(ms)]);
  await take(5);
  clock.advance(2);
  limiter.pause();
  clock.advance(60_000);
  limiter.resume();
  await take(8);
  expect(limiter.stats()).toMatchObject({ frames: 2, workMs: { max: 2 }, misses: { overrun: 0 } });
});

test('an immediate frame before the grid of an origin is no jitter', () => {
  const { limiter } = virtualLimiter({ fps: 25, origin: 10, immediate: true });
  expect([1, 2, 3].map(() => limiter.waitSync().time)).toEqual([0, 10, 50]);
  expect(limiter.stats().jitterMs.max).toBe(0);
});
