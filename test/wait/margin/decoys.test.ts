import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../../lib';
import { fakeSystem } from '../../support/fake-backend';

const TICK_MS = 3;

/** While `machine.busy`, every fifth frame uses up the thread's credit, and its next wake waits. */
function busyMachine({ reportsWaits = true } = {}) {
  const machine = { busy: true, owesTime: false, sleeps: 0 };
  const { os, clock } = fakeSystem({
    wakeFor(time) {
      machine.sleeps += 1;
      const waitMs = machine.busy && machine.owesTime ? TICK_MS : 0;
      machine.owesTime = false;
      if (reportsWaits) os.waitedForCoreMs += waitMs;
      return time + 0.05 + waitMs;
    },
  });
  return { os, clock, machine };
}

describe.each(['async', 'blocking'])('a loop that is %s', (mode) => {
  /** Returns how many of so many frames were late, and how many sleeps each took. */
  async function run({ os, clock, machine }, frames, options = {}) {
    const limiter = new FrameLimiter({ fps: 144, clock, ...options });
    const sleepsBefore = machine.sleeps;
    const onFrame = (frame) => {
      expect(frame.time).toBeGreaterThanOrEqual(frame.deadline);
      machine.owesTime = frame.count % 5 === 0;
    };
    if (mode === 'async') {
      limiter.start(onFrame);
      await os.runFor((frames + 0.5) * limiter.periodMs);
    } else {
      for (let n = 0; n < frames; n++) onFrame(limiter.waitSync());
    }
    await limiter.stop();
    const { frames: delivered, misses } = limiter.counts();
    const sleeps = Math.round((machine.sleeps - sleepsBefore) / delivered);
    return { late: misses.wake + misses.blocked + misses.overrun, sleeps };
  }

  test('lets decoys take the waits for a core, and drops them once the machine is idle', async () => {
    const system = busyMachine();
    expect((await run(system, 40)).late).toBeGreaterThan(0);
    expect(await run(system, 200)).toEqual({ late: 0, sleeps: 2 });
    system.machine.busy = false;
    await run(system, 70);
    expect(await run(system, 200)).toEqual({ late: 0, sleeps: 1 });
  });

  test('has no decoys when late wakes are not waits for a core', async () => {
    const { late, sleeps } = await run(busyMachine({ reportsWaits: false }), 200);
    expect(late).toBeGreaterThan(30);
    expect(sleeps).toBe(1);
  });

  test.each([{ spinMs: 0 }, { spinMs: 0.3 }, { fps: 1000 }])(
    'has none with %o',
    async (options) => {
      const system = busyMachine();
      await run(system, 40);
      expect((await run(system, 200, options)).sleeps).toBe(1);
    },
  );

  test('has none when the spin budget is 0', async () => {
    const system = busyMachine();
    system.clock.budget.setShare(0);
    expect((await run(system, 200)).sleeps).toBe(1);
  });
});
