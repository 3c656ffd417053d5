import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { CatchUpPacer, FrameLimiter, GameLoop, limitAnimationFrames, MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';

/** A clock whose methods throw while they are named in `broken`. */
function flakyClock() {
  const base = new VirtualClock();
  const broken = new Set();
  const clock = {};
  for (const method of ['now', 'schedule', 'sleepUntilSync']) {
    clock[method] = (...args) => {
      if (broken.has(method)) throw new Error('no clock');
      return base[method](...args);
    };
  }
  return { base, broken, clock };
}

/** Each asks for a first frame. */
const WAYS = {
  start: (limiter) => new Promise((resolve) => limiter.start(resolve)),
  wait: (limiter) => limiter.wait(),
  waitSync: async (limiter) => limiter.waitSync(),
  'for await': async (limiter) => {
    for await (const frame of limiter) return frame;
  },
};

const cases = Object.keys(WAYS).flatMap((way) =>
  ['now', way === 'waitSync' ? 'sleepUntilSync' : 'schedule'].flatMap((method) =>
    [{}, { immediate: true }, { origin: 3 }, { derived: true }].map((more) => [way, method, more]),
  ),
);

test.each(cases)('%s changes nothing if %s throws, with %j', async (way, method, more) => {
  const { derived, ...options } = more;
  const firstFrame = async (fails) => {
    const { base, broken, clock } = flakyClock();
    const limiter = new FrameLimiter({
      fps: 100,
      clock: derived ? new MediaClock({ clock }) : clock,
      ...options,
    });
    if (fails) {
      broken.add(method);
      await expect(WAYS[way](limiter)).rejects.toThrow('no clock');
      broken.clear();
    }
    await base.runFor(1005);
    expect([limiter.state, limiter.overdueMs, base.pending]).toEqual(['idle', 0, 0]);
    const [frame] = await Promise.all([WAYS[way](limiter), base.runFor(10)]);
    return frame;
  };
  expect(await firstFrame(true)).toEqual(await firstFrame(false));
});

test('a GameLoop that could not start loses no tick when it does', async () => {
  const { base, broken, clock } = flakyClock();
  const loop = new GameLoop({ tickRate: 100, clock, update() {} });
  broken.add('schedule');
  expect(() => loop.start()).toThrow('no clock');
  broken.clear();
  expect(loop.state).toBe('idle');
  await base.runFor(1000);
  loop.start();
  await base.runFor(100);
  expect(loop.counts()).toMatchObject({ ticks: 10, droppedTicks: 0, skipped: 0 });
});

test('limiters that could not start do not shorten the windows of others', async () => {
  const { base, broken, clock } = flakyClock();
  broken.add('schedule');
  const failed = Array.from({ length: 300 }, () => new FrameLimiter({ fps: 100, clock }));
  for (const limiter of failed) expect(() => limiter.start(() => {})).toThrow('no clock');
  broken.clear();
  const limiter = new FrameLimiter({ fps: 100, clock }).start(() => {});
  await base.runFor(3000);
  expect(limiter.history()).toHaveLength(300);
});

test.each([
  ['resume() after a pause', 'now', 4, 6],
  ['resume() after a pause', 'schedule', 4, 6],
  ['resume() before the first frame', 'schedule', 0, 10],
])('%s leaves it paused if %s throws', async (_, method, playMs, leftMs) => {
  const { base, broken, clock } = flakyClock();
  const limiter = new FrameLimiter({ fps: 100, clock });
  if (playMs === 0) limiter.pause();
  const frame = limiter.wait();
  await base.runFor(playMs);
  limiter.pause();
  broken.add(method);
  expect(() => limiter.resume()).toThrow('no clock');
  broken.clear();
  await base.runFor(1000);
  expect(limiter.state).toBe('paused');
  limiter.resume();
  await base.runFor(10);
  expect(await frame).toMatchObject({ time: playMs + 1000 + leftMs, deltaMs: 10, miss: null });
});

test('a change of rate that cannot move the wait leaves it paused, and not dead', async () => {
  const { base, broken, clock } = flakyClock();
  const limiter = new FrameLimiter({ fps: 100, clock }).start(() => {});
  broken.add('schedule');
  expect(() => limiter.setCap('menu', 50)).toThrow('no clock');
  broken.clear();
  expect(limiter.state).toBe('paused');
  limiter.resume();
  await base.runFor(100);
  expect(limiter.counts().frames).toBe(5);
});

test('a paceSync() that a paused clock refuses applies no mode', () => {
  const pacer = new CatchUpPacer({ clock: new MediaClock({ paused: true }) });
  pacer.requestMode(2);
  expect(() => pacer.paceSync()).toThrow(/paused/);
  expect(pacer.mode).toBe(4);
});

test('a source of animation frames that throws leaves no loop half started', () => {
  const { signal } = new AbortController();
  const source = { requestAnimationFrame: () => 1, cancelAnimationFrame() {} };
  const paused = limitAnimationFrames({ fps: 30, source }, () => {});
  paused.pause();
  source.requestAnimationFrame = () => {
    throw new Error('no frames');
  };
  expect(() => paused.resume()).toThrow('no frames');
  expect(() => limitAnimationFrames({ fps: 30, source, signal }, () => {})).toThrow('no frames');
  expect([paused.state, getEventListeners(signal, 'abort')]).toEqual(['paused', []]);
});
