import { describe, expect, it } from 'vitest';
import { FrameLimiter, MediaClock, sleep, sleepSync, sleepUntil } from '../../lib';
import * as timers from '../../lib/loops/timers';
import { setDefaultClock, VirtualClock } from '../../lib/testing';
import { column } from '../support/virtual';

function song(options) {
  const base = new VirtualClock();
  return { base, clock: new MediaClock({ ...options, clock: base }) };
}

function collect(clock, options) {
  const frames = [];
  const limiter = new FrameLimiter({ periodMs: 10, ...options, clock });
  limiter.start((frame) => void frames.push(frame));
  return { frames, limiter };
}

describe('MediaClock', () => {
  it('changes speed, pauses and resumes without a break in its time', () => {
    const { base, clock } = song({ time: 100, speed: 2 });
    base.advance(10);
    clock.speed = 0.5;
    expect(clock.now()).toBe(120);
    base.advance(10);
    clock.pause();
    clock.speed = 4;
    base.advance(10);
    expect([clock.now(), clock.paused, clock.speed]).toEqual([125, true, 4]);
    expect(clock.toBase(126)).toBe(Infinity);
    clock.resume();
    expect([clock.toBase(165), clock.fromBase(40), clock.paused]).toEqual([40, 165, false]);
  });

  it('moves a wait in progress', async () => {
    const { base, clock } = song();
    const ended = sleep(100, { clock }).then(() => base.now());
    await base.runFor(20);
    clock.speed = 2;
    await base.runFor(10);
    clock.pause();
    await base.runFor(500);
    clock.resume();
    await base.runFor(500);
    expect(await ended).toBe(560);
  });

  it('gives a limiter its frames in its own time', async () => {
    const { base, clock } = song({ speed: 4 });
    const { frames } = collect(clock);
    await base.runFor(10);
    expect(column(frames, 'time')).toEqual([10, 20, 30, 40]);
    expect(column(frames, 'stepMs')).toEqual([10, 10, 10, 10]);
  });

  it.each([
    [9003, [10, 20, 9010, 9020]],
    [-497, [10, 20, -490, -480]],
  ])('sends a limiter on at the next point of its grid after seek(%d)', async (time, times) => {
    const { base, clock } = song();
    const { frames } = collect(clock, { whenLate: 'catch-up' });
    await base.runFor(25);
    clock.seek(time);
    await base.runFor(20);
    expect(column(frames, 'time')).toEqual(times);
    expect(frames).toMatchObject(times.map(() => ({ stepMs: 10, miss: null, skipped: 0 })));
  });

  it('fires the waits that were jumped over in order, as soon as it runs', async () => {
    const { base, clock } = song({ paused: true });
    const fired = [];
    [30, 10, 500, 20, 15, 25].forEach((time, index) => {
      sleepUntil(time, { clock, spinMs: index % 3 }).then(() => fired.push(time));
    });
    clock.seek(100);
    await base.runFor(50);
    expect(fired).toEqual([]);
    clock.resume();
    await base.runFor(0);
    expect(fired).toEqual([10, 15, 20, 25, 30]);
  });

  it('leaves nothing on its base when a jump from below meets overdue waits of many kinds', () => {
    const { base, clock } = song();
    const stacked = new MediaClock({ clock });
    const waits = [0, 0, 0, 0, -1].map((time, spinMs) =>
      stacked.schedule(time, () => {}, { spinMs }),
    );
    clock.seek(0);
    for (const wait of waits) wait.cancel();
    expect(base.pending).toBe(0);
  });

  it.each([1, 2])('keeps a seek from the waits that come after it, %d clocks up', async (depth) => {
    const { base, clock } = song();
    const stack = [clock];
    while (stack.length <= depth) stack.push(new MediaClock({ clock: stack.at(-1) }));
    clock.seek(500);
    const calls = [[], []];
    setDefaultClock(stack.at(-1));
    for (const times of calls) {
      timers.setInterval(() => {
        times.push(base.now());
        // Steering a clock makes it look for jumps that it has not heard of.
        for (const each of stack.slice(1)) for (const speed of [2, 1]) each.speed = speed;
      }, 10);
    }
    setDefaultClock(null);
    await base.runFor(30);
    expect(calls.map(String)).toEqual(['10,20,30', '10,20,30']);
  });

  it('blocks in its own time, but not while it or its base is paused', () => {
    const { base, clock } = song({ speed: 2 });
    const stacked = new MediaClock({ clock, speed: 5 });
    sleepSync(100, { clock: stacked });
    expect(base.now()).toBe(10);
    clock.pause();
    for (const each of [clock, stacked]) {
      expect(() => sleepSync(1, { clock: each })).toThrow(
        expect.objectContaining({ code: 'ERR_INVALID_STATE' }),
      );
    }
  });
});
