import { describe, expect, test, vi } from 'vitest';
import { DisplayPacer, GameLoop, MediaClock, sleep } from '../../../lib';
import { SimulatedDisplay, VirtualClock } from '../../../lib/testing';
import { runScript } from '../../support/run-node';
import { expectRefusals, near, R, sum, times } from '../../timing/support';
import { column, setUp } from './loop-harness';

const punctualTicks = (frames) =>
  new Set(
    column(
      frames.filter((f) => !f.skipped),
      'ticks',
    ),
  );

test('ticks at one rate and renders at another', async () => {
  const update = vi.fn();
  const { clock, loop, frames } = setUp({ tickRate: 25, fps: 100, update });
  await clock.runFor(80);
  expect(update.mock.calls).toEqual([1, 2].map((tick) => [40, tick]));
  expect(column(frames, 'alpha')).toEqual([0.25, 0.5, 0.75, 0, 0.25, 0.5, 0.75, 0]);
  expect([loop.stats().frames, loop.state]).toEqual([8, 'running']);
});

test('needs no render, and fps is the tick rate until someone sets it', async () => {
  const clock = new VirtualClock();
  const loop = new GameLoop({ tickRate: 20, update() {}, clock }).start();
  await clock.runFor(1000);
  loop.logic.tickRate = 50;
  await clock.runFor(1000);
  expect([loop.tick, loop.stats().frames, loop.limiter.fps]).toEqual([70, 70, 50]);
  loop.limiter.fps = 144;
  loop.logic.tickRate = 30;
  expect(loop.limiter.fps).toBe(144);
});

test.each([
  ['fps', 60],
  ['fps', 30],
  ['periodMs', 20],
])('an assigned %s of %d stays, even when the tick rate meets it', (name, value) => {
  const { loop } = setUp({ tickRate: 30 });
  loop.limiter[name] = value;
  loop.logic.tickRate = loop.limiter.fps;
  loop.logic.tickRate = 20;
  expect(loop.limiter[name]).toBe(value);
});

test('has the name and the counts of its limiter', async () => {
  const render = (_, { count }) => clock.advance(count === 2 ? 45 : 0);
  const { clock, loop } = setUp({ tickRate: 50, name: 'room-7', render });
  await clock.runFor(200);
  const misses = { overrun: 1, blocked: 0, wake: 0 };
  expect(loop.counts()).toEqual({
    frames: 9,
    skipped: 1,
    misses,
    ticks: loop.tick,
    droppedTicks: 0,
  });
  expect([loop.name, loop.limiter.name]).toEqual(['room-7', 'room-7']);
});

describe('timeScale', () => {
  test.each([0, 0.5, 2])('of %d changes how often it ticks, and nothing else', async (scale) => {
    const update = vi.fn();
    const { clock, loop, frames } = setUp({ tickRate: 50, update });
    await clock.runFor(1000);
    loop.logic.timeScale = scale;
    await clock.runFor(1000);
    expect([loop.tick, frames.length, loop.logic.droppedTicks]).toEqual([50 + 50 * scale, 100, 0]);
    expect(new Set(update.mock.calls.map(([stepMs]) => stepMs))).toEqual(new Set([20]));
  });

  test('raises the render rate only as far as the ticks need', async () => {
    const { clock, loop } = setUp({ tickRate: 50, maxTicksPerFrame: 2, timeScale: 8 });
    await clock.runFor(1000);
    expect([loop.limiter.effectiveFps, loop.tick]).toEqual([200, 400]);
    loop.logic.timeScale = 1;
    expect(loop.limiter.effectiveFps).toBe(50);
  });

  test.each([
    ['origin', { origin: 0 }],
    ['lockstep', { isTickReady: () => true }],
  ])('is refused with %s', (other, options) => {
    const message = `timeScale cannot be combined with ${other}`;
    expect(() => setUp({ ...options, timeScale: 2 })).toThrow(message);
    const { loop } = setUp(options);
    expect(() => Object.assign(loop.logic, { timeScale: 2 })).toThrow(message);
    expect(loop.logic.timeScale).toBe(1);
  });
});

describe('leadMs', () => {
  test('starts each frame early, with one tick in it', async () => {
    const { clock, frames } = setUp({ tickRate: 50, origin: 0, leadMs: 4 });
    await clock.runFor(60);
    expect([column(frames, 'time'), column(frames, 'tick')]).toEqual([
      [16, 36, 56],
      [1, 2, 3],
    ]);
  });

  test('learns the work of update and render, up to endWork()', async () => {
    const update = () => clock.advance(2);
    const render = () => {
      clock.advance(1);
      loop.endWork();
      clock.advance(6);
    };
    const options = { tickRate: 60, leadMs: 'auto', missRate: 0.05, update, render };
    const { clock, loop, frames } = setUp(options);
    await clock.runFor(20_000);
    expect(frames.at(-1).leadMs).toBeGreaterThanOrEqual(3);
    expect(frames.at(-1).leadMs).toBeLessThan(3.5);
    expect(new Set(column(frames, 'ticks'))).toEqual(new Set([1]));
    expect(loop.limiter.history().filter(({ count, miss }) => count > 1 && miss)).toEqual([]);
  });

  test('is refused with a display', () => {
    const options = { leadMs: 'auto', display: new DisplayPacer() };
    expect(() => setUp(options)).toThrow('leadMs cannot be combined with display');
  });
});

describe('at 60/60, every frame that skipped no slot ticks once', () => {
  test.each([0, 1e9])('on a virtual clock from %d ms, with stalls', async (uptimeMs) => {
    const clock = new VirtualClock();
    clock.advance(uptimeMs);
    const render = (_, { count }) => clock.advance(count % 20 ? 0.005 * (count % 3) : count);
    const { loop, frames } = setUp({ tickRate: 60, clock, render });
    await clock.runFor(10_000);
    expect(punctualTicks(frames)).toEqual(new Set([1]));
    expect(loop.logic.droppedTicks).toBeGreaterThan(0);
    expect(loop.tick + loop.logic.droppedTicks).toBe(frames.at(-1).slot);
  });

  test('on the real clock', async () => {
    const { frames } = setUp({ tickRate: 60, clock: null });
    await vi.waitFor(() => expect(frames.length).toBeGreaterThan(30), 20_000);
    expect(punctualTicks(frames)).toEqual(new Set([1]));
  });
});

describe('the render floor', () => {
  test('renders 70 Hz logic at 70 fps under a cap of 30', async () => {
    const { clock, loop, frames } = setUp({ tickRate: 70, maxTicksPerFrame: 1, fps: 30 });
    loop.limiter.setCap('battery', 20);
    await clock.runFor(1000);
    expect([frames.length, loop.tick]).toEqual([70, 70]);
  });

  test('follows the tick rate up and down', () => {
    const { loop } = setUp({ tickRate: 30, maxTicksPerFrame: 2, fps: 20 });
    const rates = [120, 30].map((tickRate) => {
      loop.logic.tickRate = tickRate;
      return loop.limiter.effectiveFps;
    });
    expect(rates).toEqual([60, 20]);
  });
});

test('lockstep ticks when the data is there, and is floored at the whole tick rate', async () => {
  let arrived = 3;
  const isTickReady = (tick) => tick <= arrived;
  const { clock, loop, frames } = setUp({ tickRate: 50, fps: 10, isTickReady });
  await clock.runFor(100);
  expect([column(frames, 'tick'), loop.logic.halted]).toEqual([[1, 2, 3, 3, 3], true]);
  arrived = 4;
  await clock.runFor(20);
  expect([loop.tick, loop.logic.halted]).toEqual([4, false]);
});

describe('lifecycle', () => {
  test.each([
    ['stop', (loop) => void loop.stop(), 0],
    ['pause', (loop) => loop.pause(), 1],
    ['halt', (loop) => Object.assign(loop.logic, { halted: true }), 2],
  ])('a %s inside update runs no further tick', async (_, end, rendered) => {
    const update = (_stepMs, tick) => tick === 2 && end(loop);
    const { clock, loop, frames } = setUp({ tickRate: 100, fps: 20, update });
    await clock.runFor(100);
    expect([loop.tick, loop.logic.droppedTicks, frames.length]).toEqual([2, 3, rendered]);
  });

  test('async ticks and renders run one at a time, in order', async () => {
    const clock = new VirtualClock();
    const log = [];
    const step = async (name) => {
      log.push(`(${name}`);
      await sleep(1, { clock });
      log.push(')');
    };
    const update = (_, tick) => step(tick);
    setUp({ tickRate: 100, fps: 50, clock, update, render: () => step('draw') });
    await clock.runFor(50);
    expect(log.join('')).toBe('(1)(2)(draw)(3)(4)(draw)');
  });

  test('stop can be awaited inside an async update', async () => {
    const clock = new VirtualClock();
    const stopped = vi.fn();
    async function update() {
      await null;
      await loop.stop();
      stopped();
    }
    const loop = new GameLoop({ clock, update }).start();
    await clock.runFor(100);
    expect(stopped).toHaveBeenCalledOnce();
  });
});

describe('errors', () => {
  const fail = (reason) => {
    throw reason;
  };

  test.each([
    ['thrown', fail],
    ['rejected', async (reason) => fail(reason)],
  ])('one %s by update or render goes to onError and costs no tick', async (_, raise) => {
    const errors = [];
    const { clock, loop } = setUp({
      tickRate: 100,
      fps: 50,
      update: (_stepMs, tick) => tick === 1 && raise('tick'),
      render: () => raise('draw'),
      onError: (error, frame) => errors.push(`${error} ${frame.count}`),
    });
    await clock.runFor(40);
    expect([loop.tick, errors]).toEqual([4, ['tick 1', 'draw 1', 'draw 2']]);
  });

  test('an isTickReady that gives no boolean is one, and no tick runs', async () => {
    const onError = vi.fn();
    const { clock, loop } = setUp({ tickRate: 50, isTickReady: async () => true, onError });
    await clock.runFor(20);
    expect(onError.mock.calls[0][0].message).toMatch(/result of isTickReady must be true or false/);
    expect(loop.tick).toBe(0);
  });

  test('without onError, the loop stops and the error is uncaught', async () => {
    const { code, stdout } = await runScript(`
      const update = () => { throw new Error('boom'); };
      const loop = new pacer.GameLoop({ tickRate: 200, fps: 50, update }).start();
      process.on('uncaughtException', (e) => console.log(e.message, loop.state, loop.tick));`);
    expect([code, stdout.trim()]).toEqual([0, 'boom stopped 1']);
  });

  test('bad options are refused', () => {
    expect(() => new GameLoop({ tickRate: 30 })).toThrow(/update must be a function/);
    expect(() => setUp({ tickrate: 30 })).toThrow(/Unknown option "tickrate"/);
    expect(() => setUp({ display: {} })).toThrow(/display must be a DisplayPacer/);
    for (const name of ['fps', 'tickRate', 'maxTicksPerFrame', 'timeScale', 'leadMs', 'missRate']) {
      expectRefusals(name, (value) => setUp({ [name]: value }));
    }
  });
});

describe('with a display', () => {
  function setUpDisplay({ screen: screenOptions, workMs = () => 5, ...options }) {
    const clock = new VirtualClock();
    const screen = new SimulatedDisplay({ clock, ...screenOptions });
    const display = new DisplayPacer();
    const render = (_alpha, _frame, present) => {
      for (const feedback of screen.poll()) display.presented(feedback);
      clock.advance(workMs(present.id));
      screen.present(present);
    };
    return { display, ...setUp({ tickRate: 30, clock, display, render, ...options }) };
  }

  /** The render-only state must move by exactly the frame's step, and never lie behind the logic. */
  function expectSmooth(frames, tickMs) {
    const drawn = frames.map(({ tick, present }) => tick * tickMs + present.renderTickMs);
    const moves = drawn.slice(1).map((time, n) => time - drawn[n]);
    expect(moves).toEqual(
      near(
        frames.slice(1).map(({ present }) => present.stepMs),
        3,
      ),
    );
    expect(Math.min(...frames.map(({ present }) => present.renderTickMs))).toBeGreaterThan(0);
  }

  test.each([
    [60, 0, 0],
    [60, 3, 40],
    [60, 9, 0],
    [60, 15, 20],
    [59.94, 7, 0],
    [60.05, 7, 20],
  ])('locks on to %d Hz at phase %d, with feedback %d ms late', async (rate, origin, delayMs) => {
    const screen = { refreshRate: rate, origin, feedbackDelayMs: delayMs };
    const { clock, display, frames } = setUpDisplay({ screen, workMs: () => 13 });
    await clock.runFor(30_000);
    expectSmooth(frames, 1000 / 30);
    expect(display.stats().animationErrorMs.max).toBeLessThan(0.02);
    expect(display.stats().fps).toBeCloseTo(rate, 2);
  });

  test('halves its rate in a heavy scene and comes back, at the same game speed', async () => {
    const workMs = (id) => (id > 60 && id <= 120 ? 22 : 5);
    const { clock, display, loop, frames } = setUpDisplay({ workMs });
    await clock.runFor(2000);
    expect([display.interval, loop.limiter.effectiveFps]).toEqual([2, 30]);
    await clock.runFor(4000);
    expect([display.interval, loop.limiter.effectiveFps]).toEqual([1, 60]);
    expect((loop.tick + loop.logic.alpha) * loop.logic.stepMs).toBeCloseTo(frames.at(-1).deadline);
    expectSmooth(frames, 1000 / 30);
  });

  test.each([
    [{ fps: 30 }, 30],
    [{ fps: 144 }, 60],
    [{ tickRate: 70, maxTicksPerFrame: 1 }, 60],
    [{ tickRate: 120, maxTicksPerFrame: 1 }, 60],
  ])('with %j, draws %d fps and loses no tick', async (options, fps) => {
    const { clock, loop, frames } = setUpDisplay({ ...options, workMs: () => 2 });
    await clock.runFor(2000);
    expect(Math.abs(frames.length - 2 * fps)).toBeLessThanOrEqual(1);
    expect(Math.abs(loop.tick - 2 * loop.logic.tickRate)).toBeLessThanOrEqual(1);
    expectSmooth(frames.slice(3), loop.logic.stepMs);
  });

  test('runs on a clock at a negative time, and on through 0', async () => {
    const base = new VirtualClock();
    const clock = new MediaClock({ clock: base, time: -1000 });
    const screen = new SimulatedDisplay({ clock });
    const display = new DisplayPacer();
    const render = (_alpha, _frame, present) => {
      for (const feedback of screen.poll()) display.presented(feedback);
      screen.present(present);
    };
    const { frames } = setUp({ tickRate: 30, clock, display, render });
    await base.runFor(2000);
    expect(frames[0].present.presentAt).toBeLessThan(-900);
    expect(Math.abs(frames.length - 120)).toBeLessThanOrEqual(1);
    expect([display.stats().late, display.interval]).toEqual([0, 1]);
    expectSmooth(frames, 1000 / 30);
  });

  test('a pause is in no step', async () => {
    const { clock, display, loop, frames } = setUpDisplay({});
    await clock.runFor(500);
    loop.pause();
    await clock.runFor(1007);
    loop.resume();
    await clock.runFor(500);
    expectSmooth(frames, 1000 / 30);
    expect(sum(frames.map(({ present }) => present.stepMs))).toBeCloseTo(frames.length * R);
    expect(display.stats().late).toBe(0);
  });

  test('dropped and halted time does not build up in renderTickMs', async () => {
    const { clock, loop, frames } = setUpDisplay({ workMs: (id) => (id === 9 ? 3000 : 5) });
    for (const halted of times(3, (n) => n === 1)) {
      loop.logic.halted = halted;
      await clock.runFor(4000);
    }
    const ahead = frames.map(({ present }) => present.renderTickMs);
    expect(Math.min(...ahead)).toBeGreaterThan(0);
    expect(Math.max(...ahead)).toBeLessThan(1000 / 30 + 4 * R + 0.001);
  });
});
