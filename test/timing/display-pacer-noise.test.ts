// DisplayPacer with stray late frames and noisy timestamps.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GameLoop, sleepUntil } from '../../lib';
import { SimulatedDisplay, VirtualClock } from '../../lib/testing';
import { DisplayPacer } from '../../lib/timing';
import { expectRefusals, R, seeded, times } from './support';
import { xvfbModel } from './xvfb-model';

/** A display that shows every frame in turn, with the surface of `xvfbModel`. */
function queueModel(clock) {
  const screen = new SimulatedDisplay({ clock, queueDepth: 8 });
  return {
    present(frame, onShown) {
      const readyAt = clock.now();
      const at = screen.present(frame);
      clock.schedule(at, () => onShown({ id: frame.id, at, readyAt }));
    },
  };
}

const LOOPS = {
  async 'a plain loop'(clock, display, draw) {
    for (;;) {
      const frame = display.schedule(clock.now());
      draw(frame);
      await sleepUntil(frame.presentAt, { clock });
    }
  },
  'a GameLoop'(clock, display, draw) {
    const render = (_alpha, _frame, present) => present && draw(present);
    new GameLoop({ clock, display, update() {}, render }).start();
  },
};

/** Plays 14 s of frames that each take `workMs(time)`, and notes when each began, at what interval. */
async function play({ loop, model, workMs = (_time) => 3, ...options }) {
  const clock = new VirtualClock();
  const screen = model(clock);
  const display = new DisplayPacer(options);
  const frames = [];
  LOOPS[loop](clock, display, (frame) => {
    frames.push({ time: clock.now(), interval: display.interval });
    clock.advance(workMs(clock.now()));
    screen.present(frame, (feedback) => display.presented(feedback));
  });
  await clock.runFor(14_000);
  return { ...display.stats(), all: frames, slow: frames.filter(({ interval }) => interval > 1) };
}

/** A 3 ms scene in which one frame takes `spikeMs`, every `everyMs`. */
function spikes(everyMs, spikeMs) {
  let next = everyMs;
  return (time) => {
    if (time < next) return 3;
    next += everyMs;
    return spikeMs;
  };
}

describe.each(Object.keys(LOOPS))('in %s', (loop) => {
  describe.each([
    ['Xvfb', xvfbModel],
    ['a queue', queueModel],
  ])('on %s', (_, model) => {
    test.each([20, 25])('a frame of %d ms every 1.5 s leaves 54 fps', async (spikeMs) => {
      const { frames, slow } = await play({ loop, model, workMs: spikes(1500, spikeMs) });
      expect(frames / 14).toBeGreaterThanOrEqual(54);
      expect(slow[0].time).toBeLessThan(1600);
    });

    test('with recoverAfterMs: 2000, it halves the rate', async () => {
      const workMs = spikes(1500, 20);
      expect((await play({ loop, model, workMs, recoverAfterMs: 2000 })).frames).toBeLessThan(500);
    });

    test('it leaves as much after a spell in which every recovery failed', async () => {
      const [often, seldom] = [spikes(900, 25), spikes(1500, 25)];
      const workMs = (time) => [often(time), seldom(time)][+(time > 5000)];
      const { all } = await play({ loop, model, workMs });
      const fps = (from, to) => all.filter(({ time }) => time >= from && time < to).length / 3;
      expect(fps(3000, 6000)).toBeLessThan(45);
      expect(fps(11_000, 14_000)).toBeGreaterThanOrEqual(54);
    });

    test.each([20, 30, 48, 100])('at slowAfter 3, one of %d ms costs no rate', async (spikeMs) => {
      const workMs = spikes(1500, spikeMs);
      const { frames, slow, late } = await play({ loop, model, workMs, slowAfter: 3 });
      expect(slow).toEqual([]);
      expect(frames).toBeGreaterThanOrEqual(839 - 9 * Math.ceil(spikeMs / R));
      // Only the frames that were in flight behind a late one are late too.
      expect(late).toBeGreaterThanOrEqual(9);
      expect(late).toBeLessThanOrEqual(9 * 4);
    });

    test('at slowAfter 3, a late frame every 0.9 s lowers it', async () => {
      const { slow } = await play({ loop, model, workMs: spikes(900, 20), slowAfter: 3 });
      expect(slow[0].time).toBeGreaterThan(2700);
      expect(slow[0].time).toBeLessThan(2800);
    });

    test.each([17.5, 22, 33, 45])(
      'at slowAfter 3, so does a %d ms scene, soon',
      async (heavyMs) => {
        const workMs = (time) => (time > 1000 ? heavyMs : 3);
        const heavyFrames = async (options) => {
          const { all } = await play({ loop, model, workMs, slowAfter: 3, ...options });
          return all.filter(({ time }) => time > 1000);
        };
        // By default it may try the full rate again once or twice, before the wait has grown.
        expect((await heavyFrames()).filter(({ interval }) => interval === 1).length).toBeLessThan(
          16,
        );
        const heavy = await heavyFrames({ recoverAfterMs: 2000 });
        expect(heavy.findLastIndex(({ interval }) => interval === 1)).toBeLessThan(8);
        expect(heavy.length).toBeGreaterThan(100);
      },
    );

    test('frames too few to lower the rate do not keep it low', async () => {
      const spiky = spikes(1500, 20);
      const workMs = (time) => Math.max(spiky(time), time < 1000 ? 22 : 0);
      const { slow } = await play({ loop, model, workMs, slowAfter: 3, recoverAfterMs: 2000 });
      expect(slow.at(-1).time).toBeGreaterThan(2000);
      expect(slow.at(-1).time).toBeLessThan(5200);
    });
  });

  test('timestamps that are up to half a refresh late make no frame late', async () => {
    const check = async (seed) => {
      const random = seeded(seed);
      const delayMs = (vblank) => (vblank > 5 && random() < 0.05 ? 7 * random() : 0);
      const model = (clock) => xvfbModel(clock, { seed, delayMs });
      const { frames, late } = await play({ loop, model });
      expect([frames > 835, late]).toEqual([true, 0]);
    };
    await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 1e9 }), check), { numRuns: 5 });
  });

  test('every recovery fails unless marginMs covers the time in which no frame is taken', async () => {
    const scene = { loop, model: xvfbModel, workMs: () => 10 };
    const recoveries = ({ all }) =>
      all.filter(({ interval }, n) => interval < all[n - 1]?.interval).length;
    // They come after 0.2, 0.4, 0.8 and 1.6 s, and then every 2 s.
    expect(recoveries(await play(scene))).toBe(9);
    expect(recoveries(await play({ ...scene, marginMs: 10 }))).toBe(0);
  });

  test('with that time taken off each timestamp, a frame has a whole refresh', async () => {
    const model = (clock) => xvfbModel(clock, { cutoffMs: R / 2 });
    const { slow, frames } = await play({ loop, model, workMs: () => 14, slowAfter: 3 });
    expect([slow, frames > 830]).toEqual([[], true]);
  });
});

describe('the vblanks', () => {
  /** Shows each frame `offsetMs(n)` after a vblank, and returns how far off each was scheduled. */
  function offsets(count, offsetMs) {
    const pacer = new DisplayPacer();
    return times(count, (n) => {
      const { id, presentAt } = pacer.schedule(n * R);
      pacer.presented({ id, at: (n + 1) * R + offsetMs(n), readyAt: n * R });
      return presentAt - (n + 1) * R;
    });
  }

  test.each([7, 10])('barely move for one timestamp that is %d ms late', (lateMs) => {
    const found = offsets(20, (n) => (n === 10 ? lateMs : 0));
    const offGridMs = found.map((ms) => Math.abs(ms - R * Math.round(ms / R)));
    expect(Math.max(...offGridMs)).toBeLessThan(1.1);
  });

  test.each([-8, 8])('follow a lasting change of %d ms within 20 frames', (changeMs) => {
    expect(offsets(30, (n) => (n < 10 ? 0 : changeMs)).at(-1)).toBeCloseTo(changeMs);
  });

  test('are found at once after a pause', () => {
    const pacer = new DisplayPacer();
    pacer.presented({ id: pacer.schedule(0).id, at: R, readyAt: 0 });
    pacer.reset();
    pacer.presented({ id: pacer.schedule(60 * R).id, at: 61 * R + 7, readyAt: 60 * R });
    expect(pacer.schedule(61 * R + 7).presentAt).toBeCloseTo(62 * R + 7);
  });
});

test('late frames before a reset do not count towards slowAfter', () => {
  const pacer = new DisplayPacer({ slowAfter: 2 });
  let now = 0;
  const show = (late) => {
    const { id, presentAt } = pacer.schedule(now);
    now = presentAt + late * R;
    pacer.presented({ id, at: now, readyAt: now - 1 });
    return pacer.interval;
  };
  expect([0, 1, 0].map(show)).toEqual([1, 1, 1]);
  pacer.reset();
  expect([0, 1, 0, 1].map(show)).toEqual([1, 1, 1, 2]);
});

test('slowAfter is a whole number from 1 to 1000', () => {
  for (const bad of [0, 1.5, 1001]) {
    expectRefusals('slowAfter', (slowAfter) => new DisplayPacer({ slowAfter }), bad);
  }
});
