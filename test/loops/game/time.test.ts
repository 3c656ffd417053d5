import { describe, expect, test, vi } from 'vitest';
import { GameLoop, MediaClock, now, sleep } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { expectRefusals, gapsOf, near } from '../../timing/support';
import { column, setUp } from './loop-harness';

/** Starts a loop whose ticks and renders take time, and records when each tick began. */
function setUpWork({ tickMs = 0, renderMs = 0, base = new VirtualClock(), ...options }) {
  const tickTimes = [];
  const update = () => {
    tickTimes.push(base.now());
    base.advance(tickMs);
  };
  const render = () => base.advance(renderMs);
  return { base, tickTimes, ...setUp({ clock: base, update, render, ...options }) };
}

/** Stands for the rest of the program: records each time at which the event loop turned. */
function watchTurns(clock) {
  const turns = [];
  const turn = () => {
    turns.push(clock.now());
    clock.schedule(clock.now() + 1, turn);
  };
  turn();
  return turns;
}

describe('a stall', () => {
  test.each(
    [30, 60, 128, 240, 1000].flatMap((rate) => [
      [rate, 100, undefined],
      [rate, 249, undefined],
      [rate, 249, 0],
    ]),
  )('at %d Hz, of %d ms, with origin %s, drops nothing', async (tickRate, stallMs, origin) => {
    const { clock, loop } = setUp({ tickRate, origin });
    await clock.runFor(99.9);
    clock.advance(stallMs);
    await clock.runFor(500 - clock.now());
    expect([loop.tick, loop.logic.droppedTicks]).toEqual([tickRate / 2, 0]);
  });

  test.each([
    [{}, 15],
    [{ tickRate: 10 }, 5],
    [{ timeScale: 2 }, 30],
    [{ maxCatchUpMs: 500 }, 30],
    [{ maxCatchUpMs: 0 }, 1],
    [{ maxCatchUpMs: Infinity }, 60],
    [{ maxTicksPerFrame: 5 }, 5],
    [{ maxTicksPerFrame: 40 }, 40],
    [{ maxTicksPerFrame: Infinity }, 60],
    [{ maxTicksPerFrame: Infinity, maxCatchUpMs: 100 }, 6],
  ])('of a second, with %o, is made up for by %d ticks', async (options, ticks) => {
    const { clock, loop, frames } = setUp({ tickRate: 60, ...options });
    clock.advance(1000);
    await clock.runFor(1000);
    expect(frames[0].ticks).toBe(ticks);
    expect(loop.tick + loop.logic.droppedTicks).toBeCloseTo(2 * loop.logic.effectiveTickRate);
  });

  test('in every frame, as on a 15.6 ms timer, leaves 1000 Hz at full speed', async () => {
    const { clock, loop } = setUpWork({ tickRate: 1000, renderMs: 15.6 });
    await clock.runFor(1000);
    expect([loop.tick > 980, loop.logic.droppedTicks]).toEqual([true, 0]);
  });
});

test('1000 Hz logic with an 8 ms render keeps 60 fps and full speed', async () => {
  const { clock, loop, frames } = setUpWork({ tickRate: 1000, fps: 60, renderMs: 8 });
  await clock.runFor(2000);
  expect([frames.length, loop.tick]).toEqual([120, 2000]);
});

describe('slow ticks', () => {
  test.each([{}, { origin: 0 }, { maxTicksPerFrame: Infinity }])(
    'of 25 ms at 60 Hz hold back neither the event loop nor render, with %o',
    async (options) => {
      const { clock, loop, frames } = setUpWork({ tickRate: 60, tickMs: 25, ...options });
      const turns = watchTurns(clock);
      await clock.runFor(10_000);
      expect(Math.max(...gapsOf(turns))).toBeLessThanOrEqual(50);
      expect(Math.max(...gapsOf(column(frames, 'time')))).toBeLessThan(126);
      const { ticks, droppedTicks } = loop.counts();
      expect(ticks).toBeGreaterThan(395);
      if (options.maxTicksPerFrame) expect(droppedTicks).toBe(0);
      else expect(Math.abs(600 - 15 - ticks - droppedTicks)).toBeLessThan(8);
    },
  );

  test('with no bound, all run once the load has passed', async () => {
    const clock = new VirtualClock();
    const update = (_, tick) => clock.advance(tick <= 100 ? 25 : 1);
    const { loop } = setUp({ tickRate: 60, maxTicksPerFrame: Infinity, clock, update });
    await clock.runFor(4000);
    expect([loop.tick, loop.logic.droppedTicks]).toEqual([240, 0]);
  });

  test.each([2, 3.5])('of %d ms at 240 Hz, with a 30 ms render, lose no time', async (tickMs) => {
    const { clock, loop } = setUpWork({ tickRate: 240, tickMs, renderMs: 30 });
    await clock.runFor(10_000);
    expect([loop.tick > 2400 - 90, loop.logic.droppedTicks]).toEqual([true, 0]);
  });

  test('keep their numbers, with an origin', async () => {
    const clock = new VirtualClock();
    const ticks = [];
    const update = (_, tick) => ticks.push(tick) && clock.advance(tick <= 14 ? 30 : 0);
    setUp({ tickRate: 50, origin: 0, clock, update });
    clock.advance(100);
    await clock.runFor(900);
    expect([new Set(gapsOf(ticks)), ticks.at(-1)]).toEqual([new Set([1]), 50]);
  });

  test('run without a break up to a maxTicksPerFrame that is given', async () => {
    const { clock } = setUpWork({ tickRate: 60, tickMs: 25, maxTicksPerFrame: 5 });
    const turns = watchTurns(clock);
    await clock.runFor(2000);
    expect(gapsOf(turns).at(-1)).toBeCloseTo(125);
  });

  test('that are async yield too', async () => {
    const clock = new VirtualClock();
    setUp({ tickRate: 60, clock, update: async () => clock.advance(25) });
    const turns = watchTurns(clock);
    await clock.runFor(2000);
    expect(Math.max(...gapsOf(turns))).toBeLessThanOrEqual(50);
  });

  describe('between two slices', () => {
    /** The first frame has ten ticks of 6 ms, and `act` is called after the second of them. */
    async function interrupt(act, options = {}) {
      const parts = setUpWork({ tickRate: 100, fps: 10, tickMs: 6, ...options });
      parts.base.schedule(105, () => act(parts));
      await parts.base.runFor(190);
      return parts;
    }

    test('a pause keeps the rest owed', async () => {
      const { clock, loop } = await interrupt(({ loop }) => loop.pause());
      expect(loop.tick).toBe(2);
      loop.resume();
      await clock.runFor(88 + 400 + 90);
      expect([loop.tick, loop.logic.droppedTicks]).toEqual([60, 0]);
    });

    test('a stop ends the frame at once', async () => {
      const pending = [];
      const stop = ({ loop, base }) => loop.stop().then(() => pending.push(base.pending));
      const { loop, frames } = await interrupt(stop);
      expect([pending, frames, loop.tick, loop.logic.droppedTicks]).toEqual([[0], [], 2, 8]);
    });

    test('a clock that is paused lets the frame end', async () => {
      const base = new VirtualClock();
      const clock = new MediaClock({ clock: base });
      const { frames } = await interrupt(() => clock.pause(), { base, clock });
      expect(column(frames, 'ticks')).toEqual([10]);
    });
  });

  test('let timers run on the real clock', async () => {
    const log = [];
    const update = (_, tick) => {
      if (tick === 1) setTimeout(() => log.push('timer'), 0);
      for (const until = now() + 11; now() < until; );
      log.push(tick);
    };
    const { loop } = setUp({ tickRate: 100, fps: 10, clock: null, update });
    await vi.waitUntil(() => log.length > 6, 20_000);
    await loop.stop();
    expect(log.slice(0, 4)).toContain('timer');
  });
});

describe('a pause', () => {
  test('while a tick is awaited leaves the rest of the frame owed', async () => {
    const clock = new VirtualClock();
    const { loop } = setUp({ tickRate: 50, fps: 10, clock, update: () => sleep(2, { clock }) });
    await clock.runFor(103);
    loop.pause();
    await clock.runFor(1000);
    expect(loop.tick).toBe(2);
    loop.resume();
    await clock.runFor(150);
    expect([loop.tick, loop.logic.droppedTicks]).toEqual([10, 0]);
  });

  test.each([
    ['keeps the time that was played', () => {}, 20],
    ['and then a reset() forgets it', (loop) => loop.limiter.reset(), 0],
  ])('after each 400 ms at 2 Hz %s', async (_, afterResume, ticks) => {
    const { clock, loop } = setUp({ tickRate: 2 });
    for (let round = 0; round < 25; round++) {
      await clock.runFor(400);
      loop.pause();
      await clock.runFor(777);
      loop.resume();
      afterResume(loop);
    }
    expect([loop.tick, loop.logic.droppedTicks]).toEqual([ticks, 0]);
  });
});

describe('a change of rate', () => {
  test.each([
    [1, 20, 900, [905, 955, 1005]],
    [20, 1, 25, [525]],
    [2, 1, 250, [750]],
  ])('from %d to %d Hz after %d ms has its ticks at %j', async (from, to, at, expected) => {
    const { clock, loop, tickTimes } = setUpWork({ tickRate: from });
    await clock.runFor(at);
    loop.logic.tickRate = to;
    await clock.runFor(1010 - at);
    expect([tickTimes, loop.logic.droppedTicks]).toEqual([near(expected), 0]);
  });

  test.each([
    [{ tickRate: 1 }, { timeScale: 100 }, 100],
    [{ tickRate: 1, maxTicksPerFrame: 5 }, { timeScale: 100 }, 100],
    [{ tickRate: 1, fps: 60 }, { tickRate: 20 }, 20],
    [{ tickRate: 1, origin: 0 }, { tickRate: 20 }, 20],
    [{ tickRate: 1, origin: 0, fps: 60 }, { tickRate: 20 }, 20],
    [{ tickRate: 1, isTickReady: () => true }, { tickRate: 20 }, 20],
  ])('from %o to %o, 900 ms into a period, brings no burst', async (options, change, ticks) => {
    const update = vi.fn();
    const { clock, loop } = setUp({ ...options, update });
    await clock.runFor(900);
    Object.assign(loop.logic, change);
    await clock.runFor(1);
    expect(update).not.toHaveBeenCalled();
    await clock.runFor(999);
    expect([update.mock.calls.length, loop.logic.droppedTicks]).toEqual([ticks, 0]);
  });

  test('to a slower one runs the ticks that were due at the faster', async () => {
    const { clock, loop } = setUp({ tickRate: 1, timeScale: 100 });
    await clock.runFor(240);
    loop.logic.timeScale = 1;
    await clock.runFor(1760);
    expect([loop.tick, loop.logic.droppedTicks]).toEqual([25, 0]);
  });

  test('in a pause counts the time played at the old rate', async () => {
    const { clock, loop } = setUp({ tickRate: 1 });
    await clock.runFor(900);
    loop.pause();
    await clock.runFor(5000);
    loop.logic.tickRate = 20;
    loop.resume();
    await clock.runFor(1000);
    expect([loop.tick + loop.logic.alpha, loop.logic.droppedTicks]).toEqual(near([20.9, 0]));
  });

  test('inside a late update leaves one tick in each frame', async () => {
    const clock = new VirtualClock();
    const update = (_, tick) => {
      clock.advance(1);
      loop.logic.tickRate = tick % 2 ? 60 : 30;
    };
    const { loop, frames } = setUp({ clock, update });
    await clock.runFor(1000);
    expect(new Set(column(frames, 'ticks'))).toEqual(new Set([1]));
  });
});

describe('lockstep', () => {
  test.each([undefined, 45, 144])('at %s fps catches up after a silent second', async (fps) => {
    const clock = new VirtualClock();
    const sent = () => Math.floor(clock.now() * 0.03 + 1e-6);
    const isTickReady = (tick) => tick <= (clock.now() < 2000 ? Math.min(30, sent()) : sent());
    const { loop, tickTimes } = setUpWork({ tickRate: 30, fps, base: clock, isTickReady });
    await clock.runFor(3200);
    expect(sent() - loop.tick).toBeLessThanOrEqual(1);
    for (const from of tickTimes) {
      const within = tickTimes.filter((time) => time >= from && time < from + 199);
      expect(within.length).toBeLessThanOrEqual(2 * 6 + 1);
    }
  });

  test.each([undefined, 60, 144])('at %s fps keeps its rate if always ready', async (fps) => {
    const { clock, loop } = setUp({ tickRate: 30, fps, isTickReady: () => true });
    await clock.runFor(1000);
    clock.advance(500);
    await clock.runFor(1500);
    expect(loop.tick).toBe(90);
  });

  test('keeps up with a host whose clock is fast', async () => {
    const clock = new VirtualClock();
    const sent = () => Math.floor(clock.now() * 0.030027);
    const { loop } = setUp({ tickRate: 30, clock, isTickReady: (n) => n < sent() });
    await clock.runFor(150_000);
    expect(sent() - 1 - loop.tick).toBeLessThanOrEqual(1);
  });

  test('keeps its rate under a slow render', async () => {
    const { clock, loop } = setUpWork({ tickRate: 30, renderMs: 100, isTickReady: () => true });
    await clock.runFor(5000);
    expect(loop.tick).toBeGreaterThan(145);
  });

  test.each([
    [{ maxTicksPerFrame: 1 }, 60],
    [{ maxCatchUpMs: 500 }, 75],
  ])('with %o makes up for less', async (options, ticks) => {
    const clock = new VirtualClock();
    const isTickReady = () => clock.now() > 1010;
    const { loop } = setUp({ tickRate: 30, clock, isTickReady, ...options });
    await clock.runFor(3000);
    expect(loop.tick).toBe(ticks);
  });

  test('fast-forwards through the ticks that a late client has missed', async () => {
    const isTickReady = (tick) => tick <= 200;
    const { clock, loop } = setUpWork({ renderMs: 1, isTickReady });
    loop.logic.fastForward = true;
    await clock.runFor(300);
    expect(loop.tick).toBe(200);
  });
});

test('fastForward runs uncapped until it is cleared, and under any cap', async () => {
  const { clock, loop } = setUpWork({ tickRate: 50, tickMs: 1 });
  const ticksIn = async (ms) => {
    const before = loop.tick;
    await clock.runFor(ms);
    return loop.tick - before;
  };
  loop.logic.fastForward = true;
  expect(await ticksIn(500)).toBeGreaterThanOrEqual(500);
  loop.limiter.setCap('battery', 200);
  expect(await ticksIn(500)).toBe(100);
  loop.logic.fastForward = false;
  expect([await ticksIn(1000), loop.limiter.fps, loop.logic.droppedTicks]).toEqual([50, 50, 0]);
});

test('rooms that start a part of a period apart stay apart, and count from tick 1', async () => {
  const clock = new VirtualClock();
  clock.advance(3_600_000);
  const ticks = [];
  for (const room of [0, 1, 2, 3]) {
    const update = (_, tick) => ticks.push([room, tick, clock.now() - 3_600_000]);
    const loop = new GameLoop({ tickRate: 50, clock, update });
    sleep(5 * room, { clock }).then(() => loop.start());
  }
  await clock.runFor(45);
  expect(ticks.map(String)).toEqual(['0,1,20', '1,1,25', '2,1,30', '3,1,35', '0,2,40', '1,2,45']);
});

test('an origin of Date.now() is refused on the real clock, with the conversion', () => {
  expect(() => new GameLoop({ origin: Date.now(), update() {} })).toThrow(
    expect.objectContaining({
      code: 'ERR_OUT_OF_RANGE',
      message: expect.stringContaining('now() + (time - Date.now())'),
    }),
  );
});

test('a bad maxCatchUpMs is refused', () => {
  expectRefusals('maxCatchUpMs', (maxCatchUpMs) => setUp({ maxCatchUpMs }));
});

test.each([
  [undefined, 60],
  [5, 50],
  [6, 60],
  [7, 60],
])(
  'on a clock with 100 ms steps, maxTicksPerFrame %s gives %d ticks a second',
  async (most, rate) => {
    const base = new VirtualClock();
    const stepAt = (deadline) => Math.ceil(deadline / 100) * 100;
    const clock = {
      now: () => Math.floor(base.now() / 100) * 100,
      schedule: (deadline, callback) => base.schedule(stepAt(deadline), callback),
      sleepUntilSync: (deadline) => base.sleepUntilSync(stepAt(deadline)),
    };
    const loop = new GameLoop({ tickRate: 60, maxTicksPerFrame: most, clock, update() {} }).start();
    await base.runFor(10_000);
    await loop.stop();
    expect(loop.tick).toBe(10 * rate);
    expect(loop.logic.droppedTicks).toBeCloseTo(10 * (60 - rate));
  },
);
