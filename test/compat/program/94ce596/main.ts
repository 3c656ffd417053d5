// A program written against 94ce596, which passes every option that it had. It is both
// type-checked and run.

import assert from 'node:assert/strict';
import {
  CatchUpPacer,
  type Clock,
  type Frame,
  FrameLimiter,
  GameLoop,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
  type WaitHandle,
} from 'frame-pacer';
import { SimulatedDisplay, VirtualClock } from 'frame-pacer/testing';
import {
  DeltaSmoother,
  DisplayPacer,
  FixedTimestep,
  FrameScaler,
  FrameStats,
  limitAnimationFrames,
  resolveTickRate,
  scaleFrames,
} from 'frame-pacer/timing';

/** A user's own clock, with the three methods and no more. Every wait jumps to its deadline. */
class JumpingClock implements Clock {
  #time = 0;

  now(): number {
    return this.#time;
  }

  sleepUntilSync(deadline: number): void {
    this.#time = Math.max(this.#time, deadline);
  }

  schedule(deadline: number, callback: () => void): WaitHandle {
    const immediate = setImmediate(() => {
      this.sleepUntilSync(deadline);
      callback();
    });
    return { cancel: () => clearImmediate(immediate), ref() {}, unref() {} };
  }
}

const { signal } = new AbortController();
const onError = (error: unknown): never => {
  throw error;
};

async function limiterOnOwnClock(): Promise<void> {
  const clock = new JumpingClock();
  const limiter = new FrameLimiter({
    fps: '100/1',
    whenLate: 'catch-up',
    maxCatchUpMs: 100,
    immediate: false,
    origin: 0,
    statsWindow: 8,
    spinMs: 'auto',
    clock,
    signal,
    onError,
  });
  limiter.waitSync();
  const expected: Frame = {
    slot: 2,
    count: 2,
    deadline: 20,
    time: 20,
    deltaMs: 10,
    stepMs: 10,
    latenessMs: 0,
    skipped: 0,
    behind: 0,
    miss: null,
    leadMs: 0,
  };
  // The frame may have gained fields, but these keep their values.
  const frame = await limiter.wait();
  assert.deepEqual({ ...frame, ...expected }, { ...frame });

  limiter.periodMs = 5;
  limiter.fps = '50';
  limiter.pause();
  limiter.resume({ keepGrid: true });
  const last = await new Promise<Frame>((resolve) => limiter.start(resolve));
  await limiter.stop();
  assert.deepEqual([last.count, limiter.periodMs, limiter.state], [3, 20, 'stopped']);

  for (const whenLate of ['skip', 're-anchor'] as const) {
    assert.equal(new FrameLimiter({ periodMs: 4, whenLate, clock }).waitSync().stepMs, 4);
  }
}

async function sleeps(): Promise<void> {
  const clock = new JumpingClock();
  sleepSync(1, { clock, spinMs: 0 });
  sleepUntilSync(clock.now() + 2, { clock, spinMs: 1 });
  await sleep(4, { clock, spinMs: 'auto', signal });
  await sleepUntil(clock.now() + 8, { clock, spinMs: Infinity, signal });
  assert.equal(clock.now(), 15);
}

async function game(): Promise<void> {
  const clock = new VirtualClock();
  const screen = new SimulatedDisplay({
    clock,
    refreshRate: 100,
    origin: 0,
    queueDepth: 2,
    feedbackDelayMs: 0,
  });
  const display = new DisplayPacer({
    refreshRate: 60,
    maxInterval: 4,
    recoverAfterMs: 500,
    marginMs: 1,
    statsWindow: 64,
  });
  display.refreshRate = '100';
  const steps = new Set<number>();
  const loop = new GameLoop({
    fps: 100,
    tickRate: 50,
    baseRate: 50,
    maxTicksPerFrame: 4,
    spinMs: 0,
    statsWindow: 64,
    clock,
    signal,
    onError,
    display,
    isTickReady: () => true,
    update: (stepMs) => steps.add(stepMs),
    render(_alpha, _frame, present) {
      if (present) screen.present({ id: present.id, presentAt: present.presentAt });
      for (const feedback of screen.poll()) display.presented(feedback);
    },
  }).start();
  await clock.runFor(200);
  loop.pause();
  loop.resume({ keepGrid: false });
  await loop.stop();
  assert.deepEqual([...steps], [20]);
  assert.ok(display.stats().frames > 0);
}

async function catchUp(): Promise<void> {
  const pacer = new CatchUpPacer({
    mode: 1,
    lookBack: 2,
    targetFps: 30,
    onTargetChange() {},
    spinMs: 0,
    clock: new JumpingClock(),
  });
  pacer.paceSync();
  assert.equal((await pacer.pace()).late, false);
}

function timing(): void {
  const logic = new FixedTimestep({ tickRate: 50, maxTicksPerFrame: 4, baseRate: 50 });
  logic.tickRate = '100';
  logic.frozen = logic.halted = logic.fastForward = false;
  assert.equal(logic.advance(25), 2);
  assert.ok(logic.frameStepMs({ ignoreFrozen: true, ignoreHalted: true }) > 0);

  const scaler = new FrameScaler({ referenceFps: 50, random: () => 0 });
  scaler.update(10);
  assert.equal(scaler.scale(4), 2);

  const stats = new FrameStats({ periodMs: 10, window: 8 });
  for (const time of [0, 10, 20]) stats.record(time, time);
  assert.equal(stats.stats().fps, 100);

  assert.equal(new DeltaSmoother({ refreshRate: 100 }).next(10), 10);
  assert.equal(resolveTickRate({ mode: 'skirmish', requested: 60 }), 60);
  assert.equal(scaleFrames(10, { from: 30, to: '60' }), 20);
}

function animationFrames(): void {
  Object.assign(globalThis, { requestAnimationFrame: () => 1, cancelAnimationFrame() {} });
  for (const snap of ['none', 'down', 'up'] as const) {
    const limiter = limitAnimationFrames(
      { fps: 60, snap, statsWindow: 8, signal, onError },
      () => {},
    );
    limiter.fps = '30';
    assert.equal(limiter.fps, 30);
    limiter.stop();
  }
}

async function main(): Promise<void> {
  for (const part of [limiterOnOwnClock, sleeps, game, catchUp, timing, animationFrames])
    await part();
  console.log('done');
}

void main();
