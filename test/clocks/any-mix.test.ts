// Random stacks of clocks, steered at random from outside and from within their own callbacks.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FrameLimiter, MediaClock, SyncedClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { fakeSystem } from '../support/fake-backend';

const BASES = {
  'a VirtualClock': () => {
    const clock = new VirtualClock();
    return { clock, runFor: (ms) => clock.runFor(ms), isIdle: () => clock.pending === 0 };
  },
  'a clock with only three methods': () => {
    const { clock: inner, ...rest } = BASES['a VirtualClock']();
    const clock = {
      now: () => inner.now(),
      sleepUntilSync: (time) => inner.sleepUntilSync(time),
      schedule: (time, callback) => inner.schedule(time, () => callback()),
    };
    return { clock, ...rest };
  },
  'the real policy': () => {
    const { os, clock } = fakeSystem();
    return { clock, runFor: (ms) => os.runFor(ms), isIdle: () => !os.alive };
  },
};

const sevenths = (min, max) => fc.integer({ min: min * 7, max: max * 7 }).map((n) => n / 7);
const level = fc.nat(2);
const time = fc.oneof(sevenths(-500, 500), sevenths(1.8e12, 1.8e12 + 500));
const change = fc.record({
  level,
  kind: fc.constantFrom('speed', 'pause', 'resume', 'jump', 'nudge'),
  speed: fc.constantFrom(0.1, 1 / 3, 1, 1.25, 3),
  time,
  ms: sevenths(-40, 40),
});
const stack = fc.array(fc.constantFrom('MediaClock', 'SyncedClock'), {
  minLength: 1,
  maxLength: 3,
});

class Stack {
  clocks = [];
  #seeks = [];

  constructor(base, kinds) {
    for (const kind of kinds) {
      const Kind = { MediaClock, SyncedClock }[kind];
      this.clocks.push(new Kind({ clock: this.clocks.at(-1) ?? base }));
    }
  }

  at(level) {
    return this.clocks[level % this.clocks.length];
  }

  /** How often this clock, or one under it, has jumped. */
  jumps(clock) {
    return this.clocks
      .slice(0, this.clocks.indexOf(clock) + 1)
      .map((each) => each.status?.().jumps ?? this.#seeks.filter((one) => one === each).length)
      .reduce((sum, count) => sum + count);
  }

  isPaused(clock) {
    return this.clocks.slice(0, this.clocks.indexOf(clock) + 1).some((each) => each.paused);
  }

  change({ level, kind, speed, time, ms }) {
    const clock = this.at(level);
    if (clock instanceof MediaClock) {
      if (kind === 'speed') clock.speed = speed;
      else if (kind === 'pause' || kind === 'resume') clock[kind]();
      else {
        this.#seeks.push(clock);
        clock.seek(kind === 'jump' ? time : clock.now() + ms);
      }
    } else if (kind === 'speed') clock.aheadMs = ms;
    else if (kind === 'pause') clock.reset();
    else if (kind === 'jump') for (let n = 0; n < 4; n++) clock.observe(time);
    else if (kind === 'nudge') clock.observe(clock.now() + ms);
    else {
      const receivedAt = clock.toBase(clock.now());
      clock.observeRoundTrip({ sentAt: receivedAt - 9, time: clock.now() + ms, receivedAt });
    }
  }
}

describe.each(Object.keys(BASES))('on %s', (name) => {
  const wait = fc.record({
    level,
    inMs: sevenths(-10, 60),
    spinMs: fc.constantFrom('auto', 0, 0.1, 0.2, 0.3, 0.4),
    onFire: fc.option(change),
  });
  const steps = fc.array(
    fc.oneof(
      fc.record({ change }),
      fc.record({ wait }),
      fc.record({ cancel: fc.nat() }),
      fc.record({ runMs: sevenths(0, 40) }),
    ),
    { maxLength: 60, size: 'max' },
  );

  it('fires each wait once, on time, and goes back only at a jump', async () => {
    const check = async (kinds, plan) => {
      const base = BASES[name]();
      const clocks = new Stack(base.clock, kinds);
      const pending = new Set();
      const faults = [];
      let last = [];
      const look = () => {
        const seen = clocks.clocks.map((clock) => [clock.now(), clocks.jumps(clock)]);
        last.forEach(([time, jumps], at) => {
          if (seen[at][0] < time && seen[at][1] === jumps) faults.push('went back');
        });
        last = seen;
      };
      const add = ({ level, inMs, spinMs, onFire }) => {
        const clock = clocks.at(level);
        const entry = { clock, deadline: clock.now() + inMs };
        const fire = () => {
          if (clock.now() < entry.deadline) faults.push('early');
          if (clocks.isPaused(clock)) faults.push('fired while paused');
          if (!pending.delete(entry)) faults.push('fired twice, or after cancel()');
          look();
          if (onFire) clocks.change(onFire);
          look();
        };
        entry.handle = clock.schedule(entry.deadline, fire, { spinMs });
        pending.add(entry);
      };
      for (const step of plan) {
        if (step.change) clocks.change(step.change);
        else if (step.wait) add(step.wait);
        else if (step.cancel !== undefined) {
          const entry = [...pending][step.cancel % pending.size];
          entry?.handle.cancel();
          pending.delete(entry);
        } else {
          await base.runFor(step.runMs);
          // Rounding at the size of Date.now() is worth this much at the top of a fast stack.
          const isOverdue = ({ clock, deadline }) =>
            deadline < clock.now() - 0.02 && !clocks.isPaused(clock);
          if ([...pending].some(isOverdue)) faults.push('late');
        }
        look();
      }
      for (const { handle } of pending) handle.cancel();
      expect(faults).toEqual([]);
      expect(base.isIdle()).toBe(true);
    };
    await fc.assert(fc.asyncProperty(stack, steps, check), {
      seed: 1,
      numRuns: 200,
    });
  });

  it('keeps a limiter on its grid, with no burst, long wait or miss', async () => {
    const moves = fc.array(fc.tuple(change, fc.boolean(), sevenths(0, 40)), { maxLength: 20 });
    const options = fc.record({
      whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
      leadMs: fc.constantFrom(0, 3),
    });
    const check = async (kinds, plan, { whenLate, leadMs }) => {
      const base = BASES[name]();
      const clocks = new Stack(base.clock, kinds);
      const clock = clocks.clocks.at(-1);
      const limiter = new FrameLimiter({ periodMs: 10, origin: 0, whenLate, leadMs, clock });
      const frames = [];
      const inNextFrame = [];
      let since = clock.now();
      const apply = (move) => {
        const jumps = clocks.jumps(clock);
        clocks.change(move);
        if (clocks.jumps(clock) !== jumps) since = clock.now();
      };
      limiter.start((frame) => {
        frames.push({ ...frame, waitedMs: clock.now() - since });
        since = clock.now();
        inNextFrame.splice(0).forEach(apply);
      });
      for (const [move, fromWithin, runMs] of plan) {
        if (fromWithin) inNextFrame.push(move);
        else apply(move);
        await base.runFor(runMs);
        expect(clock.now() - since).toBeLessThan(10.02);
      }
      limiter.stop();
      frames.forEach((frame, at) => {
        expect(frame).toMatchObject({ slot: at + 1, stepMs: 10, miss: null, skipped: 0 });
        expect(Math.abs(frame.deadline % 10)).toBe(0);
        expect(frame.latenessMs).toBeGreaterThanOrEqual(0);
        expect(frame.latenessMs).toBeLessThan(0.02);
        expect(frame.waitedMs).toBeLessThan(10.02);
      });
      expect(base.isIdle()).toBe(true);
    };
    await fc.assert(fc.asyncProperty(stack, moves, options, check), {
      seed: 1,
      numRuns: 100,
    });
  });
});
