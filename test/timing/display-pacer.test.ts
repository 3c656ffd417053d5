import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SimulatedDisplay, VirtualClock } from '../../lib/testing';
import { DisplayPacer } from '../../lib/timing';
import { expectRefusals, near, R, times } from './support';

/** A pacer that has shown one frame on time, and a way to run more frames one after another. */
function setUp(options) {
  const pacer = new DisplayPacer({ refreshRate: 60, ...options });
  let now = 0;
  const frame = ({ late = 0, spareMs = 1, deliver = (given) => pacer.presented(given) } = {}) => {
    const scheduled = pacer.schedule(now);
    now = scheduled.presentAt + late * R;
    deliver({ id: scheduled.id, at: now, readyAt: Math.max(0, now - spareMs) });
    return scheduled;
  };
  frame();
  return { pacer, frame };
}

const show = (pacer, { id }, at) => pacer.presented({ id, at, readyAt: at - 1 });

describe('schedule', () => {
  test('steps by whole refreshes, whenever it is called', () => {
    const pacer = new DisplayPacer();
    const frames = [0, 24.8, 25, 100.5].map((now) => pacer.schedule(now));
    expect(frames.map(({ id }) => id)).toEqual([1, 2, 3, 4]);
    expect(frames.map(({ presentAt }) => presentAt / R)).toEqual(near([1, 2, 3, 7]));
    expect(frames.map(({ stepMs }) => stepMs / R)).toEqual(near([1, 1, 1, 4]));
  });

  test.each([-5, 5, 12, 30])('moves onto a grid that feedback shows %d ms off', (offsetMs) => {
    const pacer = new DisplayPacer();
    show(pacer, pacer.schedule(0), R + offsetMs);
    expect(Object.values(pacer.schedule(R + offsetMs))).toEqual(near([2, 2 * R + offsetMs, R]));
    expect(pacer.interval).toBe(1);
  });

  test('leaves a pause out after reset', () => {
    const { pacer } = setUp();
    pacer.reset();
    const frame = pacer.schedule(1005);
    expect([frame.presentAt, frame.stepMs]).toEqual(near([61 * R, R]));
    show(pacer, frame, 62 * R);
    expect([pacer.interval, pacer.stats().frameTimeMs]).toEqual([1, null]);
  });

  test('starts afresh at a new refresh rate', () => {
    const { pacer, frame } = setUp();
    frame({ late: 1 });
    pacer.refreshRate = 100;
    expect(pacer.schedule(500)).toEqual({ id: 3, presentAt: 510, stepMs: 10 });
  });
});

describe('a late frame', () => {
  test.each([
    [0.49, 1],
    [0.51, 2],
    [1, 2],
    [2, 3],
    [9, 4],
  ])('of %d refreshes makes the interval %d', (late, interval) => {
    const { pacer, frame } = setUp();
    frame({ late });
    expect([pacer.interval, pacer.stats().late]).toEqual([interval, +(interval > 1)]);
  });

  test('in flight cannot raise the interval again, but a later one can', () => {
    const { pacer } = setUp();
    const [second, third] = [pacer.schedule(R), pacer.schedule(R)];
    show(pacer, second, 3 * R);
    show(pacer, third, 7 * R);
    expect(pacer.interval).toBe(2);
    show(pacer, pacer.schedule(7 * R), 10 * R);
    expect(pacer.interval).toBe(3);
  });

  test('raises the interval even if the frame before it had no feedback', () => {
    const { pacer, frame } = setUp();
    frame({ deliver() {} });
    frame({ late: 1 });
    expect(pacer.interval).toBe(2);
  });

  test('shows as animation error', () => {
    const { pacer, frame } = setUp();
    frame();
    frame({ late: 1 });
    const { frames, animationErrorMs, frameTimeMs } = pacer.stats();
    expect([frames, animationErrorMs.p50, animationErrorMs.max, frameTimeMs.max]).toEqual(
      near([3, 0, R, 2 * R]),
    );
  });
});

describe('recovery', () => {
  const spareMs = R + 2;

  test('drops the interval by one after each recoverAfterMs with time to spare', () => {
    const { pacer, frame } = setUp({ recoverAfterMs: 2000 });
    frame({ late: 2 });
    const steps = times(120, () => Math.round(frame({ spareMs }).stepMs / R));
    expect([steps.indexOf(2), steps.indexOf(1), pacer.interval]).toEqual([41, 101, 1]);
  });

  /** Shows a late frame, and returns how long the rate then stays low, in refreshes after that frame's. */
  function slowSpell({ pacer, frame }) {
    frame({ late: 1 });
    let refreshes = -2;
    for (; pacer.interval > 1; refreshes += 2) frame({ spareMs });
    return refreshes;
  }

  test('by default takes 200 ms, and up to 2 s while recoveries fail', () => {
    const rig = setUp();
    expect(times(6, () => slowSpell(rig))).toEqual([12, 24, 48, 96, 120, 120]);
    times(300, () => rig.frame());
    expect(slowSpell(rig)).toBe(12);
  });

  test('takes a recoverAfterMs that is given every time', () => {
    const rig = setUp({ recoverAfterMs: 500 });
    expect(times(3, () => slowSpell(rig))).toEqual([30, 30, 30]);
  });

  /** Plays frames of `workMs(n)` each, and returns the runs of one interval with their lengths. */
  function intervalRuns(workMs, feedbackDelayMs) {
    const clock = new VirtualClock();
    const screen = new SimulatedDisplay({ clock, feedbackDelayMs });
    const pacer = new DisplayPacer({ recoverAfterMs: 2000 });
    const runs = [];
    for (let n = 0; clock.now() < 8000; n++) {
      for (const feedback of screen.poll()) pacer.presented(feedback);
      if (runs.at(-1)?.interval !== pacer.interval) {
        runs.push({ interval: pacer.interval, from: clock.now() });
      }
      const frame = pacer.schedule(clock.now());
      clock.advance(workMs(n));
      screen.present(frame);
      clock.sleepUntilSync(frame.presentAt);
    }
    return runs;
  }

  test.each([
    [11, 1],
    [22, 2],
  ])('goes straight from a spike to the interval that %d ms frames fit', (afterMs, fits) => {
    const spikes = fc.integer({ min: 510, max: 2000 }).map((tenths) => tenths / 10);
    fc.assert(
      fc.property(spikes, fc.nat(60), (spikeMs, feedbackDelayMs) => {
        const workMs = (n) => (n === 20 ? spikeMs : n < 20 ? 11 : afterMs);
        const runs = intervalRuns(workMs, feedbackDelayMs);
        expect(runs.map(({ interval }) => interval)).toEqual([1, 4, fits]);
        expect(runs[2].from - runs[1].from).toBeLessThan(2400);
      }),
      { numRuns: 40, examples: [[52.6, 0]] },
    );
  });

  test('starts over at a frame that lacks the margin', () => {
    const { pacer, frame } = setUp({ recoverAfterMs: 2000 });
    frame({ late: 1 });
    times(600, (n) => frame({ spareMs: n % 50 ? spareMs : spareMs - 0.1 }));
    expect(pacer.interval).toBe(2);
  });

  test('survives lost, repeated and reordered feedback', () => {
    const fates = fc.array(fc.constantFrom('lost', 'twice', 'held'), { minLength: 1 });
    fc.assert(
      fc.property(fates, (pattern) => {
        const { pacer, frame } = setUp();
        frame({ late: 1, deliver: (late) => times(2, () => pacer.presented(late)) });
        const held = [];
        const deliver = (feedback) => {
          const fate = [...pattern, 'twice'][feedback.id % (pattern.length + 1)];
          if (fate === 'held') held.unshift(feedback);
          if (fate !== 'twice') return;
          for (const each of [feedback, ...held.splice(0), feedback]) pacer.presented(each);
        };
        times(62 + pattern.length, () => frame({ spareMs, deliver }));
        expect([pacer.interval, pacer.stats().late]).toEqual([1, 1]);
      }),
    );
  });
});

test('feedback that is a little out of order gives no negative frame time', () => {
  const pacer = new DisplayPacer();
  const [first, second] = [pacer.schedule(0), pacer.schedule(0)];
  show(pacer, first, R);
  show(pacer, second, R - 1.2);
  expect(pacer.stats().frameTimeMs.max).toBe(0);
});

test('forgets frames that never had feedback', () => {
  const pacer = new DisplayPacer();
  const [first] = times(1000, (n) => pacer.schedule(n * R));
  show(pacer, first, 1000 * R);
  show(pacer, { id: 5000 }, 1000 * R);
  expect(pacer.stats().frames).toBe(0);
});

test('any valid input gives whole steps, a frame ahead and no NaN', () => {
  const time = fc.oneof(fc.nat(300), fc.double({ min: -1e11, max: 1e11, noNaN: true }));
  fc.assert(
    fc.property(fc.array(fc.tuple(time, fc.nat(10), time, time)), (calls) => {
      const pacer = new DisplayPacer();
      for (const [now, id, at, readyAt] of calls) {
        const { presentAt, stepMs } = pacer.schedule(now);
        expect(presentAt).toBeGreaterThan(now);
        expect(stepMs / R).toBeCloseTo(Math.max(1, Math.round(stepMs / R)), 3);
        pacer.presented({ id, at, readyAt });
        expect([1, 2, 3, 4]).toContain(pacer.interval);
      }
      expect(inspect(pacer.stats())).not.toContain('NaN');
    }),
  );
});

test('bad input is a clear error that changes nothing', () => {
  for (const name of ['refreshRate', 'maxInterval', 'recoverAfterMs', 'marginMs']) {
    expectRefusals(name, (value) => new DisplayPacer({ [name]: value }));
  }
  const { pacer } = setUp();
  const { id } = pacer.schedule(R);
  expectRefusals('now', (value) => pacer.schedule(value), -1e14);
  for (const [name, tooLow] of Object.entries({ id: -1, at: -1e14, readyAt: -1e14 })) {
    const present = (value) => pacer.presented({ id, at: 99, readyAt: 9, [name]: value });
    expectRefusals(name, present, tooLow);
  }
  expect([pacer.schedule(R).id, pacer.interval, pacer.stats().frames]).toEqual([3, 1, 1]);
});
