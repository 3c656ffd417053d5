// What the tests do with frame-pacer. Each probe runs in whichever process or thread loads it.

import { readFile } from 'node:fs/promises';
import { getPriority } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { isMainThread } from 'node:worker_threads';
import {
  backendInfo,
  type Frame,
  FrameLimiter,
  now,
  setThreadPriority,
  sleep,
  sleepSync,
} from 'frame-pacer';
import { idleCounter } from '../../../../lib/platform/node/busy-time';

const HOUR_MS = 3_600_000;

type Consumer = (limiter: FrameLimiter, onFrame: (frame: Frame) => void) => unknown;

const CONSUMERS = {
  start: (limiter, onFrame) =>
    new Promise<void>((resolve) => {
      limiter.start((frame) => {
        onFrame(frame);
        if (limiter.state === 'stopped') resolve();
      });
    }),
  async iterate(limiter, onFrame) {
    for await (const frame of limiter) onFrame(frame);
  },
  async wait(limiter, onFrame) {
    while (limiter.state !== 'stopped') onFrame(await limiter.wait());
  },
  waitSync(limiter, onFrame) {
    while (limiter.state !== 'stopped') onFrame(limiter.waitSync());
  },
} satisfies Record<string, Consumer>;

async function takeFrames(consumer: Consumer) {
  const limiter = new FrameLimiter({ fps: 144 });
  const seen = { frames: 0, early: 0 };
  await consumer(limiter, (frame) => {
    if (now() < frame.deadline) seen.early += 1;
    if (++seen.frames === 40) limiter.stop();
  });
  return seen;
}

/** Resolves on the first frame, and leaves the limiter running. */
function keepRunning(limiter: FrameLimiter, work: () => unknown): Promise<unknown> {
  return new Promise((resolve) => limiter.start(() => resolve(work())));
}

export function describe() {
  return { type: isMainThread ? process.type : 'worker', ...backendInfo() };
}

/** Takes frames in every way that there is, all at once. */
export async function pace() {
  const runs = Object.entries(CONSUMERS).map(async ([name, use]) => [name, await takeFrames(use)]);
  return Object.fromEntries(await Promise.all(runs));
}

/** The share of a sleep that is put down to work. The spin margin learns only from idle waits. */
export async function busyShareAsleep() {
  const idle = idleCounter(now);
  const [idled, began] = [idle.idleTime, now()];
  await sleep(400);
  return 1 - (idle.idleTime - idled) / (now() - began);
}

/** The smallest gap seen between now() and performance.now(). A stall can only widen a gap. */
export function clockGapMs() {
  const gaps = Array.from({ length: 1000 }, () => Math.abs(now() - performance.now()));
  return Math.min(...gaps);
}

/** now() on the timeline that all processes share, converted as the manual does it. */
export function sharedNow() {
  const samples = Array.from({ length: 16 }, () => Number(process.hrtime.bigint()) / 1e6 - now());
  return now() + Math.max(...samples);
}

/** Answers only if timers, files and Electron's messages get a turn between frames that overrun. */
export async function overrun() {
  const limiter = new FrameLimiter({ fps: 1000, whenLate: 'catch-up' });
  await keepRunning(limiter, () => sleepSync(2));
  await new Promise((resolve) => setTimeout(resolve, 20));
  await readFile(__filename);
  return limiter.state;
}

/** Throws from one limiter's frame, beside another limiter. */
export async function throwInFrame() {
  const uncaught = new Promise<Error>((resolve) => {
    if (process.type === 'renderer') addEventListener('error', (event) => resolve(event.error));
    else process.once('uncaughtException', resolve);
  });
  const faulty = new FrameLimiter({ fps: 144 }).start(() => {
    throw new Error('Thrown in a frame');
  });
  const other = takeFrames(CONSUMERS.start);
  return { message: (await uncaught).message, state: faulty.state, other: await other };
}

/** Leaves a short and a long wait pending. A leak of either would keep `ballastMb` of heap. */
export async function beginWaiting(ballastMb = 0) {
  const ballast = new Array(ballastMb * 2 ** 17).fill(0.5);
  sleep(HOUR_MS).then(() => ballast);
  await keepRunning(new FrameLimiter({ fps: 500 }), () => ballast.length);
  return process.pid;
}

export function blockForAnHour() {
  setTimeout(() => sleepSync(HOUR_MS), 1);
}

export function niceness() {
  return getPriority();
}

export function raisePriority() {
  return setThreadPriority('high').granted;
}

export async function memory() {
  // Blink frees a page over several collections, and only with no JavaScript on the stack.
  for (let pass = 0; pass < 3; pass++) {
    await gc?.({ type: 'major', execution: 'async', flavor: 'last-resort' });
  }
  const heap = getHeapStatistics();
  return {
    contexts: heap.number_of_native_contexts,
    heapMb: heap.used_heap_size / 2 ** 20,
    rssMb: process.memoryUsage.rss() / 2 ** 20,
  };
}

/** Runs a limiter at 60 fps in a page, and counts the page's animation frames meanwhile. */
export async function paceInPage(frames: number) {
  let animationFrames = 0;
  const animate = (): void => {
    animationFrames += 1;
    requestAnimationFrame(animate);
  };
  requestAnimationFrame(animate);
  const limiter = new FrameLimiter({ fps: 60 });
  for await (const { count } of limiter) if (count === frames) break;
  return { visibility: document.visibilityState, animationFrames, stats: limiter.stats() };
}

export async function timeSleep(ms: number) {
  const began = now();
  await sleep(ms);
  return now() - began;
}
