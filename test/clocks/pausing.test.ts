import { expect, test } from 'vitest';
import { FrameLimiter, MediaClock, sleepUntil } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { virtualLimiter } from '../support/virtual';

test.each([
  ['an uncapped limiter', { fps: Infinity }, 1],
  ['a backlog', { fps: 100, whenLate: 'catch-up' }, 100],
])('a paused clock holds %s, also from below', async (_, options, workMs) => {
  for (const stacked of [false, true]) {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base });
    const clock = stacked ? new MediaClock({ clock: song }) : song;
    const limiter = new FrameLimiter({ ...options, clock }).start(({ count }) => {
      base.advance(count === 1 ? workMs : 1);
      if (count === 2) song.pause();
    });
    await base.runFor(1000);
    expect(limiter.counts().frames).toBe(2);
    song.resume();
    await base.runFor(5);
    expect(limiter.counts().frames).toBeGreaterThan(5);
  }
});

test('a waitSync() that a paused clock refuses changes nothing', () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base, paused: true });
  const limiter = new FrameLimiter({ fps: 100, clock });
  expect(() => limiter.waitSync()).toThrow(/paused/);
  expect(limiter.state).toBe('idle');
  clock.resume();
  base.advance(100);
  expect(limiter.waitSync()).toMatchObject({ deadline: 110, skipped: 0, miss: null });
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

test('sleeps that each have a spinMs of their own put only a few waits on the base', async () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  const order = [];
  for (let n = 0; n < 3000; n++) {
    sleepUntil(3000 - n, { clock, spinMs: 0.1 + n / 1000 }).then(() => order.push(clock.now()));
  }
  expect(base.pending).toBeLessThan(10);
  await base.runFor(3000);
  expect(order).toEqual(Array.from({ length: 3000 }, (_, n) => n + 1));
});
