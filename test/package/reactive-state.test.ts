// Our objects as part of a program's own state, which it may log, save, or give to Vue. Vue wraps
// them in proxies, and a proxy cannot reach private members.

import { inspect } from 'node:util';
import { reactive, readonly, ref } from '@vue/reactivity';
import { expect, test, vi } from 'vitest';
import * as pacer from '../../lib';
import * as timers from '../../lib/loops/timers';
import { SimulatedDisplay, timerClock, VirtualClock } from '../../lib/testing';
import { limitFrames } from '../timing/support';

const update = () => {};

/** For each kind of object: how to make one, and a use that reaches its private members. */
const KINDS = {
  FrameLimiter: [(clock) => new pacer.FrameLimiter({ fps: 60, clock }), (it) => it.waitSync()],
  GameLoop: [(clock) => new pacer.GameLoop({ clock, update }), (it) => it.start().limiter.stats()],
  CatchUpPacer: [(clock) => new pacer.CatchUpPacer({ clock }), (it) => it.paceSync()],
  AnimationFrameLimiter: [() => limitFrames({ fps: 60 }, [0]).handle, (it) => it.stats()],
  DeltaSmoother: [() => new pacer.DeltaSmoother(), (it) => it.next(16)],
  DisplayPacer: [() => new pacer.DisplayPacer(), (it) => it.schedule(0)],
  FixedTimestep: [() => new pacer.FixedTimestep(), (it) => it.advance(40)],
  FrameScaler: [() => new pacer.FrameScaler(), (it) => it.scale(2)],
  FrameStats: [() => new pacer.FrameStats(), (it) => it.stats()],
  MediaClock: [(clock) => new pacer.MediaClock({ clock }), (it) => it.now()],
  SyncedClock: [(clock) => new pacer.SyncedClock({ clock }), (it) => it.status()],
  SimulatedDisplay: [(clock) => new SimulatedDisplay({ clock }), (it) => it.present({ id: 1 })],
  VirtualClock: [(clock) => clock, (it) => it.now()],
  WaitHandle: [(clock) => new pacer.MediaClock({ clock }).schedule(5, update), (it) => it.cancel()],
  Timeout: [() => timers.setTimeout(update, 5), (it) => it.refresh().close().hasRef()],
};

test.each(Object.keys(KINDS))('a %s works from reactive state as it does outside', (kind) => {
  const [make, use] = KINDS[kind];
  const expected = use(make(new VirtualClock()));
  for (const keep of [(value) => reactive({ value }), (value) => readonly({ value }), ref]) {
    expect(use(keep(make(new VirtualClock())).value)).toEqual(expected);
  }
});

/** What else a program can get hold of. */
const PARTS = {
  'a pace() loop': (clock) => pacer.pace([1], { durationOf: () => 1, clock }),
  'a limiter’s iterator': (clock) => KINDS.FrameLimiter[0](clock)[Symbol.asyncIterator](),
  'a frame': (clock) => KINDS.FrameLimiter[0](clock).waitSync(),
  'a game’s logic': (clock) => KINDS.GameLoop[0](clock).logic,
  'a virtual wait': (clock) => clock.schedule(5, update),
  'a real wait': () => pacer.systemClock.schedule(0, update),
  'a clock on real time': () => new pacer.SyncedClock({ clock: new pacer.MediaClock() }),
  systemClock: () => pacer.systemClock,
  timerClock: () => timerClock,
};

test.each([
  ...Object.entries(KINDS),
  ...Object.entries(PARTS).map(([name, make]) => [name, [make]]),
])('%s can be logged in a few lines, and turned into JSON', (kind, [make, use]) => {
  const value = make(new VirtualClock());
  use?.(value);
  expect(JSON.stringify({ value }).length).toBeLessThan(400);
  const lines = inspect(value, { depth: null }).split('\n');
  expect(lines.length, lines.join('\n')).toBeLessThan(kind === 'a frame' ? 20 : 8);
});

test('a loop runs on reactive options, with its frames and its handles in reactive state', async () => {
  const base = new VirtualClock();
  const state = reactive({ clock: new pacer.MediaClock({ clock: base }), frames: [] });
  const render = (_alpha, frame) => state.frames.push(frame);
  state.options = { tickRate: 50, clock: state.clock, update, render };
  state.loop = new pacer.GameLoop(state.options).start();
  state.clock.speed = 2;
  state.loop.logic.timeScale = 2;
  await base.runFor(100);
  await state.loop.stop();
  expect([state.frames.length, state.loop.tick, state.loop.state]).toEqual([10, 20, 'stopped']);
});

test('a timer is cleared from reactive state', async () => {
  const callback = vi.fn();
  const state = reactive({ timer: timers.setTimeout(callback, 1) });
  timers.clearTimeout(state.timer);
  await pacer.sleep(5);
  expect(callback).not.toHaveBeenCalled();
});

test('systemClock comes out of reactive state as itself', () => {
  expect(reactive({ clock: pacer.systemClock }).clock).toBe(pacer.systemClock);
});
