import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VirtualClock } from '../../lib/testing';
import { column, setUp } from './loop-harness';
import { times } from './support';

/** Starts a loop that also records each tick, with the time at which it ran. */
function setUpNumbered({ clock = new VirtualClock(), ...options }) {
  const ticks = [];
  const update = (_stepMs, tick) => ticks.push({ tick, at: clock.now() });
  return { ticks, ...setUp({ tickRate: 50, origin: 0, clock, update, ...options }) };
}

test('loops that start apart give a tick the same number at the same time', async () => {
  const early = setUpNumbered({ origin: 3 });
  await early.clock.runFor(1010);
  const late = setUpNumbered({ origin: 3, clock: early.clock });
  await early.clock.runFor(40);
  const expected = [51, 52].map((tick) => ({ tick, at: 3 + 20 * tick }));
  expect([early.ticks.slice(-2), late.ticks]).toEqual([expected, expected]);
  expect(late.loop.logic.droppedTicks).toBe(0);
});

test('before its origin, it renders and does not tick', async () => {
  const { clock, ticks, frames } = setUpNumbered({ origin: 100 });
  await clock.runFor(120);
  expect([ticks, frames.length]).toEqual([[{ tick: 1, at: 120 }], 6]);
});

test('a stall runs the latest ticks, and the dropped ones leave a gap', async () => {
  const render = (_, { count }) => clock.advance(count === 1 ? 205 : 0);
  const { clock, loop, ticks } = setUpNumbered({ maxTicksPerFrame: 3, render });
  await clock.runFor(240);
  expect([column(ticks, 'tick'), loop.logic.droppedTicks]).toEqual([[1, 9, 10, 11, 12], 7]);
});

test.each([
  ['a pause', (loop) => loop.pause(), (loop) => loop.resume()],
  ['a pause that gives up the grid', (loop) => loop.pause(), (l) => l.resume({ keepGrid: false })],
  ['a halt', (loop) => (loop.logic.halted = true), (loop) => (loop.logic.halted = false)],
])('%s leaves a gap, and later ticks are on time', async (_, stop, go) => {
  const { clock, loop, ticks } = setUpNumbered({});
  await clock.runFor(45);
  stop(loop);
  await clock.runFor(1002);
  go(loop);
  await clock.runFor(53);
  expect(column(ticks, 'tick')).toEqual([1, 2, 53, 54, 55]);
  expect([ticks.at(-1).at, loop.logic.droppedTicks]).toEqual([1100, 0]);
});

test('a new tick rate numbers the ticks afresh from the origin', async () => {
  const { clock, loop, ticks } = setUpNumbered({});
  await clock.runFor(1025);
  loop.logic.tickRate = 20;
  await clock.runFor(175);
  expect(column(ticks.slice(50), 'tick')).toEqual([51, 21, 22, 23, 24]);
  expect(ticks.at(-1).at).toBe(1200);
});

test('at any rates and on any scale of time, each tick runs in the first frame that has it', () => {
  const loops = fc.record({
    tickRate: fc.constantFrom(20, 30, '60000/1001', 60, 128),
    fps: fc.constantFrom(undefined, 30, 60, 144),
    leadMs: fc.constantFrom(0, 3),
    originMs: fc.constantFrom(0, 0.3, 1.8e12),
    uptimeMs: fc.constantFrom(0, 12_345.678, 1.8e12),
  });
  const property = fc.asyncProperty(loops, async ({ originMs, uptimeMs, ...options }) => {
    const clock = new VirtualClock();
    clock.advance(originMs + uptimeMs);
    const { loop, ticks, frames } = setUpNumbered({ ...options, clock, origin: originMs });
    await clock.runFor(500);
    const { stepMs, droppedTicks } = loop.logic;
    expect(column(ticks, 'tick')).toEqual(times(ticks.length, (n) => ticks[0].tick + n));
    expect([droppedTicks, Math.abs(ticks.length - 500 / stepMs) < 6]).toEqual([0, true]);
    for (const { tick, alpha, deadline } of frames.filter((frame) => frame.tick > 0)) {
      expect(originMs + (tick + alpha) * stepMs).toBeCloseTo(deadline, 2);
      expect(alpha).toBeLessThan(0.999);
    }
  });
  return fc.assert(property, { numRuns: 100 });
});

test('refuses what would take the ticks off the clock', () => {
  expect(() => setUpNumbered({ isTickReady: () => true })).toThrow(/combined with lockstep/);
  expect(() => setUpNumbered({ origin: NaN })).toThrow(/origin must be/);
  expect(() => setUpNumbered({ origin: new Date() })).toThrow(/origin must be a number/);
  const { logic } = setUpNumbered({}).loop;
  expect(() => Object.assign(logic, { fastForward: true })).toThrow(/combined with origin/);
});
