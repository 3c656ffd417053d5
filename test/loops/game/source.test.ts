import { describe, expect, test, vi } from 'vitest';
import { DisplayPacer, GameLoop, MediaClock, sleep } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { gapsOf, R } from '../../timing/support';
import { column, setUp } from './loop-harness';
import { simulatedSource } from './simulated-source';

function setUpWindow({ screen = {}, base = new VirtualClock(), ...options } = {}) {
  const source = simulatedSource(base, screen);
  const onError = (error) => expect.soft(error).toBeUndefined();
  const render = () => expect(source.isInFrame).toBe(true);
  const parts = setUp({ tickRate: 60, clock: base, source, render, onError, ...options });
  return { base, source, ...parts };
}

const expectAbout = (value, expected, within = 1) =>
  expect(Math.abs(value - expected), `${value} for ${expected}`).toBeLessThanOrEqual(within);

test.each([
  [{}, {}],
  [{ phaseMs: 0.05 }, {}],
  [{ phaseMs: 8, grainMs: 1, lateMs: 9 }, {}],
  [{ phaseMs: 16, offsetMs: 123_456.78 }, {}],
  [{ phaseMs: 3 }, { fps: 60 }],
  [{ phaseMs: 3 }, { fps: 144 }],
  [{ phaseMs: 3 }, { origin: 0 }],
  [{ phaseMs: 3 }, { isTickReady: () => true }],
])('on a 60 Hz display with %j and %j, each refresh shows one tick', async (screen, options) => {
  const { clock, source, frames } = setUpWindow({ screen, ...options });
  await clock.runFor(10_000);
  expect(frames.length).toBe(source.refreshes);
  expect(new Set(column(frames.slice(2), 'ticks'))).toEqual(new Set([1]));
});

test('in lockstep, no timer runs a tick between the frames of a source that keeps up', async () => {
  const base = new VirtualClock();
  const { loop, source, frames } = setUpWindow({
    base,
    isTickReady: () => true,
    update: () => sleep(5, { clock: base }),
    render: undefined,
  });
  await base.runFor(2015);
  expect([frames.length, loop.counts().frames]).toEqual([source.refreshes, source.refreshes]);
});

test.each([59.94, 144])('at %d Hz, what is drawn moves evenly and keeps time', async (rate) => {
  const { clock, loop, frames } = setUpWindow({
    tickRate: 50,
    screen: { refreshRate: rate, grainMs: 1 },
  });
  await clock.runFor(5000);
  for (const { stepMs } of frames.slice(100)) expectAbout(stepMs, 1000 / rate, 0.1);
  const drawn = frames.slice(100).map(({ tick, alpha }) => 20 * (tick + alpha));
  for (const moved of gapsOf(drawn)) expectAbout(moved, 1000 / rate, 0.1);
  expectAbout(loop.tick, 250);
});

test('fps and caps limit the renders, and not the ticks', async () => {
  const { clock, loop, frames } = setUpWindow({ fps: 30 });
  for (const [cap, fps] of [
    [null, 30],
    [20, 20],
    [2, 2],
    [null, 30],
  ]) {
    loop.limiter.setCap('battery', cap);
    frames.length = 0;
    await clock.runFor(2000);
    expect(loop.limiter.effectiveFps).toBe(fps);
    expectAbout(frames.length, 2 * fps);
  }
  expectAbout(loop.tick, 480, 2);
  expect(loop.logic.droppedTicks).toBe(0);
});

describe('while the source gives no frames', () => {
  test.each([{}, { tickRate: 1000 }, { maxTicksPerFrame: 1 }, { origin: 0 }])(
    'ticks go on with no render, with %j',
    async (options) => {
      const { clock, source, loop, frames } = setUpWindow(options);
      const expectOnTime = () => expectAbout(loop.tick * loop.logic.stepMs, clock.now(), 2 * R + 3);
      await clock.runFor(500);
      source.isHidden = true;
      frames.length = 0;
      for (let round = 0; round < 10; round++) {
        await clock.runFor(207);
        expectOnTime();
      }
      expect(frames).toEqual([]);
      source.isHidden = false;
      await clock.runFor(500);
      expectAbout(frames.length, 30);
      expectOnTime();
      expect(loop.logic.droppedTicks).toBe(0);
    },
  );

  test('a hidden page, whose timers fire once a second, loses no time', async () => {
    const { clock, source, loop } = setUpWindow();
    await clock.runFor(100);
    Object.assign(source, { isHidden: true, document: { hidden: true } });
    for (let second = 0; second < 5; second++) {
      clock.advance(1000);
      await clock.runFor(0);
    }
    expectAbout(loop.tick, 306);
    Object.assign(source, { isHidden: false, document: { hidden: false } });
    await clock.runFor(100);
    expect(loop.logic.droppedTicks).toBe(0);
    clock.advance(1000);
    await clock.runFor(100);
    expectAbout(loop.logic.droppedTicks, 45, 2);
  });
});

test('a pause keeps the time played, and a pause or a stop leaves nothing waiting', async () => {
  const { clock, source, loop } = setUpWindow({ tickRate: 2 });
  for (let round = 0; round < 25; round++) {
    await clock.runFor(402);
    loop.pause();
    expect([source.requests.size, clock.pending]).toEqual([0, 1]);
    await clock.runFor(123);
    loop.resume();
  }
  await loop.stop();
  expect([loop.tick, source.requests.size, clock.pending]).toEqual([20, 0, 1]);
});

test('follows the speed, the pauses and the seeks of its clock', async () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base, speed: 0.5 });
  const { loop } = setUpWindow({ base, clock });
  await base.runFor(1000);
  clock.pause();
  await base.runFor(1000);
  clock.resume();
  clock.seek(60_000);
  await base.runFor(1000);
  expectAbout(loop.tick, 60, 2);
  expect(loop.logic.droppedTicks).toBe(0);
});

test('fastForward ticks between the animation frames too', async () => {
  const base = new VirtualClock();
  const { loop, frames } = setUpWindow({ base, update: () => base.advance(1) });
  loop.logic.fastForward = true;
  await base.runFor(1000);
  expectAbout(loop.tick, 1000, 2);
  expectAbout(frames.length, 60);
});

test('asks for no frame before start(), and a start() that fails changes nothing', async () => {
  const clock = new VirtualClock();
  const source = simulatedSource(clock);
  const loop = new GameLoop({ tickRate: 60, clock, source, update() {} });
  expect(source.requests.size).toBe(0);
  vi.spyOn(source, 'requestAnimationFrame').mockThrowOnce(new Error('ended'));
  expect(() => loop.start()).toThrow('ended');
  await clock.runFor(1000);
  expect([loop.state, clock.pending]).toEqual(['idle', 1]);
  loop.start();
  await clock.runFor(1000);
  expectAbout(loop.tick + loop.logic.droppedTicks, 60);
});

test('refuses what is no source, and what would fight it', () => {
  for (const source of [null, {}, 'window', 0]) {
    expect(() => setUp({ source })).toThrow(/source must be an object with requestAnimationFrame/);
  }
  expect(() => setUpWindow({ display: new DisplayPacer() })).toThrow(/combined with display/);
  expect(() => setUpWindow({ leadMs: 2 })).toThrow(/source cannot be combined with leadMs/);
  const clock = new VirtualClock();
  const loop = new GameLoop({ clock, source: simulatedSource(clock), update() {} });
  expect(() => loop.limiter.waitSync()).toThrow(/combined with a blocking wait/);
  expect(loop.state).toBe('idle');
});
