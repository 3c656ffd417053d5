import { expect, test } from 'vitest';
import { FrameLimiter, MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';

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
