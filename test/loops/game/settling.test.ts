import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MediaClock } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { column, setUp } from './loop-harness';

/** What a program can do to a running loop: the values to try, and how to apply one. */
const CHANGES = {
  fps: [[24, 30, '60000/1001', 144], ({ loop }, fps) => Object.assign(loop.limiter, { fps })],
  cap: [[null, 5, 30], ({ loop }, fps) => loop.limiter.setCap('battery', fps)],
  tickRate: [[20, 60, 120], ({ loop }, tickRate) => Object.assign(loop.logic, { tickRate })],
  halted: [[true, false], ({ loop }, halted) => Object.assign(loop.logic, { halted })],
  fastForward: [
    [true, false],
    ({ loop, origin }, on) =>
      Object.assign(loop.logic, { fastForward: on && origin === undefined }),
  ],
  pause: [['loop', 'clock'], (parts, name) => parts[name].pause()],
  resume: [['loop', 'clock'], (parts, name) => parts[name].resume()],
  reset: [[undefined], ({ loop }) => loop.limiter.reset()],
  seek: [[-2003, -7, 7, 2003], ({ clock }, ms) => clock.seek(clock.now() + ms)],
  stall: [[9, 41, 333], ({ base }, ms) => base.advance(ms)],
};

const change = fc.oneof(
  ...Object.entries(CHANGES).map(([name, [values]]) =>
    fc.record({
      name: fc.constant(name),
      value: fc.constantFrom(...values),
      inFrame: fc.boolean(),
      waitMs: fc.nat(130),
    }),
  ),
);

const loops = fc.record({
  tickRate: fc.constantFrom(30, 60, 120),
  fps: fc.constantFrom(undefined, 30, 60, 144),
  leadMs: fc.constantFrom(0, 3),
  origin: fc.constantFrom(undefined, 0),
});

test('whatever was done to a loop, it soon runs as a new one would', () => {
  const property = fc.asyncProperty(loops, fc.array(change), async (options, changes) => {
    const base = new VirtualClock();
    const clock = new MediaClock({ clock: base, time: 100_000 });
    const pending = [];
    const render = () => {
      base.advance(1);
      for (const apply of pending.splice(0)) apply();
    };
    const { loop, frames } = setUp({ ...options, clock, render });
    for (const { name, value, inFrame, waitMs } of changes) {
      const apply = () => CHANGES[name][1]({ base, clock, loop, origin: options.origin }, value);
      if (inFrame) pending.push(apply);
      else apply();
      await base.runFor(waitMs);
      pending.length = 0;
    }
    clock.resume();
    loop.resume();
    Object.assign(loop.logic, { halted: false, fastForward: false });
    loop.limiter.setCap('battery', null);
    await base.runFor(500);

    const { droppedTicks, tickRate } = loop.logic;
    const fps = loop.limiter.effectiveFps;
    frames.length = 0;
    await base.runFor(250);
    expect(Math.abs(frames.length - fps / 4)).toBeLessThanOrEqual(1);
    expect([...new Set(column(frames, 'miss')), loop.logic.droppedTicks]).toEqual([
      null,
      droppedTicks,
    ]);
    for (const { ticks, deadline } of frames) {
      expect(Math.abs(ticks - tickRate / fps)).toBeLessThan(1);
      const periods = (deadline * fps) / 1000;
      if (options.origin === 0) expect(periods).toBeCloseTo(Math.round(periods), 4);
    }
  });
  return fc.assert(property);
});
