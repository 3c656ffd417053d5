import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { keepAligned } from '../../../lib/platform/node/alignment';
import { evaluate } from '../../support/run-node';

/** An addon and a host whose clocks a suspend can part. Each reading takes a microsecond. */
function machine({ hostStepMs = 0.001 } = {}) {
  const world = { awakeMs: 0, addonAheadMs: 12_345, hostAheadMs: 0, shifts: 0, duringSpin() {} };
  const addon = {
    now() {
      world.awakeMs += 0.001;
      return world.awakeMs + world.addonAheadMs;
    },
    shiftClock(ms) {
      world.addonAheadMs += ms;
      world.shifts += 1;
    },
    spinUntil(time) {
      world.duringSpin();
      world.awakeMs = Math.max(world.awakeMs, time - world.addonAheadMs);
    },
  };
  world.hostTime = () => world.awakeMs + world.hostAheadMs;
  world.hostNow = () => Math.floor(world.hostTime() / hostStepMs) * hostStepMs;
  return { world, clock: keepAligned(addon, () => world.hostNow()) };
}

describe('a clock that is kept aligned', () => {
  test('never runs backwards, or ahead of a host that stops in a suspend', () => {
    const step = fc.record({
      awakeMs: fc.double({ min: 0.2, max: 200, noNaN: true }),
      suspendMs: fc.oneof(fc.constant(0), fc.integer({ min: 100, max: 1e9 })),
    });
    fc.assert(
      fc.property(fc.array(step), (steps) => {
        const { world, clock } = machine({ hostStepMs: 0.1 });
        let last = clock.now();
        for (const { awakeMs, suspendMs } of steps) {
          world.awakeMs += awakeMs;
          world.addonAheadMs += suspendMs;
          const time = clock.now();
          expect(time).toBeGreaterThan(last);
          expect(world.hostTime() - time).toSatisfy((lagMs) => lagMs > -1e-6 && lagMs < 0.11);
          last = time;
        }
      }),
    );
  });

  test('catches up with a host that runs on through a suspend', () => {
    const { world, clock } = machine();
    world.hostAheadMs += 3_600_000;
    world.awakeMs += 50;
    expect(clock.now()).toBeCloseTo(world.hostTime(), 1);
  });

  test('does not let a suspend cut a spin short', () => {
    const { world, clock } = machine();
    world.duringSpin = () => {
      world.addonAheadMs += 3_600_000;
      world.duringSpin = () => {};
    };
    clock.spinUntil(15);
    expect(world.hostTime()).toBeCloseTo(15, 1);
  });

  test('takes neither a stall nor a coarse host for a suspend', () => {
    const { world, clock } = machine({ hostStepMs: 15.625 });
    const { hostNow } = world;
    for (let stalls = 0; stalls < 100; stalls++) {
      world.awakeMs += 51;
      world.hostNow = () => {
        world.awakeMs += 300;
        world.hostNow = hostNow;
        return hostNow();
      };
      clock.now();
    }
    expect(world.shifts).toBe(1);
  });
});

test('in a host that is not Node, waits keep to performance.now() across a suspend', async () => {
  const early = await evaluate(
    `for (const path of Object.keys(require.cache)) delete require.cache[path];
     process.versions.deno = '2';
     let addon;
     const { dlopen } = process;
     process.dlopen = (module, path) => { dlopen(module, path); addon = module.exports; };
     const { sleepUntil, sleepUntilSync } = require('frame-pacer');
     const suspend = () => addon.shiftClock(3_600_000);

     const early = [];
     for (const wait of [sleepUntil, sleepUntil, sleepUntilSync]) {
       const deadline = performance.now() + 16;
       const waiting = wait(deadline);
       suspend();
       await waiting;
       early.push(performance.now() < deadline);
     }
     return early;`,
    { env: { FRAME_PACER_BACKEND: 'native' } },
  );
  expect(early).toEqual([false, false, false]);
});
