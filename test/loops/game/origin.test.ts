import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DisplayPacer, MediaClock, SyncedClock } from '../../../lib';
import { SimulatedDisplay, VirtualClock } from '../../../lib/testing';
import { times } from '../../timing/support';
import { column, setUp } from './loop-harness';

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

test('a new tick rate does not apply to the time for which a frame has been overdue', async () => {
  const { clock, loop, ticks } = setUpNumbered({ tickRate: 1, fps: 10 });
  await clock.runFor(100);
  clock.advance(180);
  loop.logic.tickRate = 100;
  await clock.runFor(20);
  expect(column(ticks, 'tick')).toEqual([29, 30]);
});

test('frames return to their phase when a cap is lifted late in a frame', async () => {
  const { clock, loop, frames } = setUpNumbered({ tickRate: 100, fps: 50 });
  loop.limiter.setCap('battery', 25);
  await clock.runFor(67);
  loop.limiter.setCap('battery', null);
  await clock.runFor(73);
  expect(column(frames, 'deadline')).toEqual([40, 67, 87, 100, 120, 140]);
});

test('after any caps and resets, frames are in phase with the origin and no tick is lost', () => {
  const loops = fc.record({
    tickRate: fc.constantFrom(20, '60000/1001', 60, 120),
    fps: fc.constantFrom(30, 60, 144),
    maxTicksPerFrame: fc.constantFrom(1, 4, 32),
    leadMs: fc.constantFrom(0, 3),
    origin: fc.constantFrom(0, 0.3, 1.8e12),
  });
  const caps = fc.array(fc.tuple(fc.constantFrom(null, 10, 24, 30), fc.nat(150)), { maxLength: 6 });
  const property = fc.asyncProperty(loops, caps, fc.boolean(), async (options, steps, reset) => {
    const clock = new VirtualClock();
    clock.advance(options.origin);
    const { loop, frames } = setUpNumbered({ ...options, clock });
    for (const [cap, waitMs] of steps) {
      loop.limiter.setCap('battery', cap);
      await clock.runFor(waitMs);
    }
    if (reset) loop.limiter.reset();
    await clock.runFor(500);
    const periods = ((frames.at(-1).deadline - options.origin) * loop.limiter.effectiveFps) / 1000;
    expect(periods).toBeCloseTo(Math.round(periods), 3);
    expect(loop.logic.droppedTicks).toBe(0);
  });
  return fc.assert(property);
});

test('a rate that is trimmed in every frame keeps even intervals', async () => {
  const clock = new VirtualClock();
  clock.advance(1e6);
  const render = (_alpha, { count }) => (loop.limiter.periodMs = 20 + count / 1000);
  const { loop, frames } = setUpNumbered({ clock, render });
  await clock.runFor(1000);
  const expected = times(49, (n) => expect.closeTo(20 + n / 1000, 6));
  expect(column(frames, 'deltaMs')).toEqual(expected);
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

describe('on a clock that jumps', () => {
  test.each([
    ['forward', 5005, [1, 2, 251, 252]],
    ['back', 5, [1, 2, 1, 2]],
    ['to before the origin', -15, [1, 2, 1]],
  ])('a seek %s brings no burst, no wait and no miss', async (_, time, expected) => {
    const base = new VirtualClock();
    const clock = new MediaClock({ clock: base });
    const { loop, ticks, frames } = setUpNumbered({ clock });
    await base.runFor(50);
    clock.seek(time);
    await base.runFor(40);
    expect(ticks).toEqual(expected.map((tick) => ({ tick, at: 20 * tick })));
    expect(column(frames, 'stepMs')).toEqual([20, 20, 20, 20]);
    expect([column(frames, 'miss'), loop.logic.droppedTicks]).toEqual([Array(4).fill(null), 0]);
  });

  test('a client numbers its ticks as the server does, from its first reading on', async () => {
    const base = new VirtualClock();
    const serverClock = new MediaClock({ clock: base, time: 1.8e12, speed: 1.0002 });
    const options = { tickRate: 60, origin: 1.8e12 - 7000 };
    const server = setUpNumbered({ ...options, clock: serverClock });
    const clock = new SyncedClock({ clock: base, aheadMs: 40 });
    const leads = [];
    const update = (_stepMs, tick) => leads.push({ tick, lead: tick - server.loop.tick });
    setUpNumbered({ ...options, clock, update });
    await base.runFor(300);
    expect(leads).toEqual([]);
    for (let reading = 0; reading < 40; reading++) {
      clock.observe(serverClock.now());
      await base.runFor(250);
    }
    expect(column(leads, 'tick')).toEqual(times(600, (n) => 441 + n));
    expect(new Set(column(leads, 'lead'))).toEqual(new Set([3]));
  });

  test('under any seeks, speeds, pauses and stalls, the number follows from the time', () => {
    const loops = fc.record({
      tickRate: fc.constantFrom(20, '60000/1001', 60),
      fps: fc.constantFrom(undefined, 30, 144),
      leadMs: fc.constantFrom(0, 3),
    });
    const event = fc.oneof(
      fc.integer({ min: -400, max: 400 }).map(
        (ms) =>
          ({ clock }) =>
            clock.seek(clock.now() + ms),
      ),
      fc.constantFrom(0.5, 1, 3).map(
        (speed) =>
          ({ clock }) =>
            Object.assign(clock, { speed }),
      ),
      fc.nat(200).map(
        (ms) =>
          ({ base }) =>
            base.advance(ms),
      ),
      fc.constantFrom('clock', 'loop').map((name) => (parts) => parts[name].pause()),
      fc.constantFrom('clock', 'loop').map((name) => (parts) => parts[name].resume()),
    );
    const script = fc.array(fc.tuple(event, fc.nat(80)), { maxLength: 12 });
    const property = fc.asyncProperty(loops, script, async (options, events) => {
      const base = new VirtualClock();
      const clock = new MediaClock({ clock: base, time: 10_000 });
      const { loop, ticks, frames } = setUpNumbered({ ...options, clock });
      for (const [apply, waitMs] of events) {
        apply({ base, clock, loop });
        await base.runFor(waitMs);
      }
      clock.resume();
      loop.resume();
      await base.runFor(250);
      const { stepMs } = loop.logic;
      expect(ticks.filter(({ tick, at }) => at + options.leadMs < tick * stepMs - 1e-3)).toEqual(
        [],
      );
      const ticked = frames.filter(({ ticks: moved }) => moved !== 0);
      for (const { tick, alpha, deadline } of [...ticked, frames.at(-1)]) {
        expect((tick + alpha) * stepMs).toBeCloseTo(deadline, 3);
      }
    });
    return fc.assert(property, { numRuns: 100 });
  });

  test('with a display, it goes on presenting after a seek either way', async () => {
    const base = new VirtualClock();
    const clock = new MediaClock({ clock: base, time: 10_000 });
    const display = new DisplayPacer();
    let screen = new SimulatedDisplay({ clock });
    const render = (_alpha, _frame, present) => {
      for (const feedback of screen.poll()) display.presented(feedback);
      screen.present(present);
    };
    const { loop, frames } = setUpNumbered({ tickRate: 30, clock, display, render });
    for (const time of [2000, 50_000]) {
      await base.runFor(505);
      clock.seek(time);
      screen = new SimulatedDisplay({ clock });
      frames.length = 0;
      await base.runFor(1001);
      expect([frames.length, loop.tick]).toEqual([60, (time + 1000) * 0.03]);
    }
  });
});

test('a display that moves the slowest frames into its phase drops no tick', async () => {
  const display = new DisplayPacer();
  const { clock, loop } = setUp({ tickRate: 240, origin: 0, display });
  loop.limiter.setCap('battery', 1);
  await clock.runFor(1000);
  for (let n = 0; n < 10; n++) {
    loop.limiter.shift(-7);
    await clock.runFor(1000);
  }
  expect(loop.logic.droppedTicks).toBe(0);
});

test('refuses what would take the ticks off the clock', () => {
  expect(() => setUpNumbered({ isTickReady: () => true })).toThrow(/combined with lockstep/);
  expect(() => setUpNumbered({ origin: NaN })).toThrow(/origin must be/);
  expect(() => setUpNumbered({ origin: new Date() })).toThrow(/origin must be a number/);
  const { logic } = setUpNumbered({}).loop;
  expect(() => Object.assign(logic, { fastForward: true })).toThrow(/combined with origin/);
});
