// A program written against 5ad759f, which passes every option that it added. It is both
// type-checked and run.

import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { promisify } from 'node:util';
import {
  FrameLimiter,
  type FrameMessage,
  GameLoop,
  MediaClock,
  now,
  pace,
  SyncedClock,
  sleep,
  sleepUntil,
  systemClock,
} from 'frame-pacer';
import { setDefaultClock, timerClock, VirtualClock } from 'frame-pacer/testing';
import * as timers from 'frame-pacer/timers';
import { FixedTimestep, limitAnimationFrames } from 'frame-pacer/timing';
import { recordFrames } from 'frame-pacer/trace';

const { signal } = new AbortController();

async function limiter(): Promise<void> {
  const clock = new VirtualClock();
  const messages: FrameMessage[] = [];
  const listen = (message: unknown) => messages.push(message as FrameMessage);
  subscribe('frame-pacer:frame', listen);
  const led = new FrameLimiter({ fps: 100, leadMs: 2, name: 'led', clock });
  const { time, deadline, leadMs, miss } = led.waitSync();
  assert.deepEqual([time, deadline, leadMs, miss], [8, 10, 2, null]);
  clock.advance(1);
  led.endWork();
  clock.advance(3);
  led.waitSync();
  await led.stop();
  unsubscribe('frame-pacer:frame', listen);
  assert.deepEqual(
    [messages[0]?.name, messages[0]?.frame.count, messages[0]?.workMs],
    ['led', 1, 1],
  );
  assert.deepEqual([led.name, led.counts().frames, led.history()[0]?.workMs], ['led', 2, 1]);
  assert.equal(led.stats().workMs?.max, 1);
  new FrameLimiter({ fps: 100, leadMs: 'auto', missRate: 0.05, clock }).waitSync();
}

async function game(): Promise<void> {
  const clock = new VirtualClock();
  const loop: GameLoop = new GameLoop({
    fps: 100,
    tickRate: 100,
    timeScale: 0.5,
    leadMs: 'auto',
    missRate: 0.05,
    name: 'game',
    clock,
    update() {},
    render: () => loop.endWork(),
  }).start();
  await clock.runFor(1000, { settle: true, timeoutMs: 30_000 });
  await loop.stop();
  assert.equal(loop.name, 'game');
  assert.ok(Math.abs(loop.tick - 50) <= 1 && Math.abs(loop.counts().frames - 100) <= 1);

  const ticks: number[] = [];
  const update = (_stepMs: number, tick: number) => ticks.push(tick);
  const anchored = new GameLoop({ tickRate: 100, origin: 500, clock, update }).start();
  await clock.runFor(50);
  await anchored.stop();
  assert.ok(Math.abs((ticks[0] ?? 0) - 50) <= 1);
}

function clocks(): void {
  const clock = new VirtualClock();
  const media = new MediaClock({ clock, time: 100, speed: 2, paused: true });
  assert.ok(media.paused);
  media.resume();
  media.sleepUntilSync(120);
  assert.deepEqual([clock.now(), media.toBase(140), media.fromBase(20)], [10, 20, 140]);
  media.speed = 1;
  media.seek(0);
  media.pause();
  assert.equal(media.now(), 0);

  const synced = new SyncedClock({ clock, aheadMs: 5, maxSlew: 0.01, jumpMs: 100 });
  synced.observeRoundTrip({ sentAt: 6, time: 1008, receivedAt: 10 });
  assert.deepEqual([synced.now(), synced.status().roundTripMs ?? 0].map(Math.round), [1015, 4]);
  synced.reset();
  synced.aheadMs = 0;
  synced.observe(5000, 10);
  clock.advance(10);
  assert.equal(Math.round(synced.now()), 5010);
}

async function items(): Promise<void> {
  const clock = new VirtualClock();
  const seen: number[] = [];
  const play = async (paced: AsyncIterable<number>): Promise<void> => {
    for await (const _ of paced) seen.push(clock.now());
  };
  const common = { clock, signal, spinMs: 0 };
  const timed = { ...common, origin: 5, whenLate: 'catch-up', maxCatchUpMs: 50 } as const;
  const played = play(pace([0, 10], { ...timed, timeOf: (ms) => ms })).then(() =>
    play(pace([4, 4], { ...common, whenLate: 'skip', durationOf: (ms) => ms })),
  );
  await clock.runFor(100);
  await played;
  assert.deepEqual(seen, [5, 15, 15, 19]);
}

async function timersOnDefaultClock(): Promise<void> {
  const clock = new VirtualClock();
  setDefaultClock(clock);
  const seen: string[] = [];
  const note = (what: string): void => void seen.push(`${what} ${now()}`);
  const timeout = timers.setTimeout(note, 1.5, 'timeout').unref().ref().refresh();
  assert.ok(timeout.hasRef());
  const interval = timers.setInterval(note, 4, 'interval');
  timers.clearTimeout(+timers.setTimeout(note, 1, 'cleared'));
  timers.setTimeout(note, 1, 'closed').close();
  timers.setTimeout(note, 1, 'disposed')[Symbol.dispose]();
  void promisify(timers.setTimeout)(2, 'promised', { signal }).then(note);
  void sleep(3, { ref: false }).then(() => note('sleep'));
  void sleepUntil(5, { ref: true }).then(() => note('until'));
  await clock.runFor(9);
  timers.clearInterval(interval);
  setDefaultClock(null);
  assert.equal(seen.join(), 'timeout 1.5,promised 2,sleep 3,interval 4,until 5,interval 8');
  assert.equal(clock.pending, 0);
}

async function realClocks(): Promise<void> {
  for (const clock of [systemClock, timerClock]) {
    const deadline = clock.now() + 1;
    await sleepUntil(deadline, { clock });
    assert.ok(clock.now() >= deadline);
  }
}

function timing(): void {
  const logic = new FixedTimestep({ tickRate: 100, jitterMs: 0, timeScale: 2 });
  assert.equal(logic.advance(10), 2);
  logic.timeScale = 1;
  assert.equal(logic.advance(10), 1);

  let tick = (_time: number, _detail: string): void => {};
  const request = (callback: typeof tick): number => {
    tick = callback;
    return 1;
  };
  for (const source of [
    { requestAnimationFrame: request, cancelAnimationFrame() {} },
    { requestVideoFrameCallback: request, cancelVideoFrameCallback() {} },
  ]) {
    const details = new Set<string>();
    const loop = limitAnimationFrames<string>({ fps: 50, source }, (_, text) => details.add(text));
    for (const time of [0, 20, 40]) tick(time, 'detail');
    loop.stop();
    assert.deepEqual([...details], ['detail']);
  }
}

async function recorder(): Promise<void> {
  const recording = recordFrames({ maxFrames: 100, profile: true });
  await recording[Symbol.asyncDispose]();
  assert.deepEqual(recording.misses(), []);
}

async function main(): Promise<void> {
  const parts = [limiter, game, clocks, items, timersOnDefaultClock, realClocks, timing, recorder];
  for (const part of parts) await part();
  console.log('done');
}

void main();
