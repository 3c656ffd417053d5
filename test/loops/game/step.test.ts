import { expect, test, vi } from 'vitest';
import { DisplayPacer, GameLoop, sleep } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { column, setUp } from './loop-harness';

const INVALID_STATE = { code: 'ERR_INVALID_STATE' };

test('runs one tick and one render, and takes no time from the play around it', async () => {
  const update = vi.fn();
  const { clock, loop, frames } = setUp({ tickRate: 50, update });
  await clock.runFor(55);
  loop.pause();
  await loop.step();
  await clock.runFor(1000);
  await loop.step();
  expect([loop.state, update.mock.lastCall, clock.pending]).toEqual(['paused', [20, 4], 0]);
  expect(frames.at(-1)).toMatchObject({ time: 1055, stepMs: 20, skipped: 0, miss: null });
  loop.resume();
  await clock.runFor(5);
  expect(column(frames, 'tick')).toEqual([1, 2, 3, 4, 5]);
  expect(loop.counts()).toMatchObject({ frames: 3, ticks: 5, droppedTicks: 0 });
});

test('works before the first frame, and while halted or at a time scale of 0', async () => {
  const { loop, frames } = setUp({ timeScale: 0 });
  loop.pause();
  loop.logic.halted = true;
  await loop.step();
  expect(column(frames, 'tick')).toEqual([1]);
});

test('is refused unless the loop has started and is paused, and with an origin', async () => {
  const unstarted = new GameLoop({ update() {}, clock: new VirtualClock() });
  const [running, stopped, tied] = [{}, {}, { origin: 0 }].map((options) => setUp(options).loop);
  await expect(unstarted.step()).rejects.toMatchObject(INVALID_STATE);
  for (const loop of [unstarted, stopped, tied]) loop.pause();
  await stopped.stop();
  for (const loop of [unstarted, running, stopped, tied]) {
    await expect(loop.step()).rejects.toMatchObject(INVALID_STATE);
    expect(loop.tick).toBe(0);
  }
});

function setUpAsync() {
  const clock = new VirtualClock();
  const log = [];
  const work = async (name) => {
    log.push(`(${name}`);
    await sleep(15, { clock });
    log.push(')');
  };
  const callbacks = { update: async (_, tick) => work(tick), render: () => work('draw') };
  return { log, ...setUp({ tickRate: 10, clock, ...callbacks }) };
}

test('waits for the frame in flight, and for other steps', async () => {
  const { clock, loop, log } = setUpAsync();
  await clock.runFor(105);
  loop.pause();
  const steps = Promise.all([loop.step(), loop.step()]);
  await clock.runFor(200);
  await steps;
  expect(log.join('')).toBe('(1)(draw)(2)(draw)(3)(draw)');
});

test('holds back the frames of a loop that is resumed meanwhile', async () => {
  const { clock, loop, log } = setUpAsync();
  await clock.runFor(95);
  loop.pause();
  const step = loop.step();
  loop.resume();
  await clock.runFor(100);
  await step;
  expect(log.join('')).toBe('(1)(draw)(2)(draw)');
});

test('is waited for by stop()', async () => {
  const { clock, loop, log } = setUpAsync();
  loop.pause();
  const done = Promise.all([loop.step(), loop.stop().then(() => log.push('stopped'))]);
  await clock.runFor(100);
  await done;
  expect(log.join('')).toBe('(1)stopped');
});

test('follows a frame that is between two slices', async () => {
  const clock = new VirtualClock();
  const { loop, frames } = setUp({ tickRate: 100, fps: 10, clock, update: () => clock.advance(6) });
  await clock.runFor(105);
  loop.pause();
  await loop.step();
  expect([column(frames, 'tick'), loop.logic.droppedTicks]).toEqual([[2, 3], 0]);
});

test('inside an async update is refused, where it would wait for itself', async () => {
  const clock = new VirtualClock();
  const onError = vi.fn();
  async function update() {
    loop.pause();
    await loop.step();
  }
  const { loop } = setUp({ clock, update, onError });
  await clock.runFor(100);
  expect([onError.mock.calls[0][0].code, loop.tick]).toEqual([INVALID_STATE.code, 1]);
});

test('gives an error to onError, and goes on to render', async () => {
  const onError = vi.fn();
  const { loop, frames } = setUp({ update: () => Promise.reject('boom'), onError });
  loop.pause();
  await loop.step();
  expect([onError.mock.calls[0][0], frames.length]).toEqual(['boom', 1]);
});

test('in lockstep runs no tick that is not ready', async () => {
  const { loop, frames } = setUp({ isTickReady: (tick) => tick === 1 });
  loop.pause();
  await loop.step();
  await loop.step();
  expect(column(frames, 'tick')).toEqual([1, 1]);
});

test('with a display gives render a frame to present', async () => {
  const { clock, loop, frames } = setUp({ display: new DisplayPacer() });
  await clock.runFor(100);
  loop.pause();
  await clock.runFor(500);
  await loop.step();
  expect(frames.at(-1).present.presentAt).toBeGreaterThanOrEqual(600);
});
