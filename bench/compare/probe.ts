// Measures one figure of one build, and prints it. Each figure has a process of its own.

import { setTimeout as nodeSleep } from 'node:timers/promises';
import type { Clock } from '../../dist';
import { processCpuMs } from '../../dist/platform/node/busy-time';
import { loadFrom } from './paths';

type Library = typeof import('../../dist');

const DEFAULT_WINDOW = 4096;
const HOUR_MS = 3_600_000;
const STATS_CALLS = 61;

/**
 * Waits take no real time, and end up to 2 ms late, mostly by very little. Frames that were all
 * alike could be cheaper to keep and to rank than real ones.
 */
function unevenClock(): Clock {
  let time = 0;
  return {
    now: () => time,
    sleepUntilSync(deadline) {
      time = Math.max(time, deadline) + 2 * Math.random() ** 8;
    },
    schedule() {
      throw new Error('The probes only block');
    },
  };
}

function usedBytes(): number {
  if (!globalThis.gc) throw new Error('Measuring memory needs node --expose-gc');
  // The second collection waits for the first to free its array buffers.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function bytesEach(count: number, make: () => unknown): number {
  // The first few pay for compiled code and whatever else is shared.
  const kept = Array.from({ length: 10 + count }, (_, n) => (n < 10 ? make() : null));
  const before = usedBytes();
  for (let n = 10; n < kept.length; n++) kept[n] = make();
  return (usedBytes() - before) / (kept.length - 10);
}

function limiterBytes(checkout: string, frames: number, rateAt?: (frame: number) => number) {
  const { FrameLimiter } = loadFrom<Library>(checkout);
  const clock = unevenClock();
  return bytesEach(frames > 0 ? 100 : 10_000, () => {
    const limiter = new FrameLimiter({ fps: 60, clock });
    for (let frame = 0; frame < frames; frame++) {
      if (rateAt) limiter.fps = rateAt(frame);
      limiter.waitSync();
    }
    return limiter;
  });
}

const sleepBytes = (sleep: (ms: number) => Promise<unknown>): number =>
  bytesEach(100_000, () => sleep(HOUR_MS));

/**
 * The median, which leaves out the first calls and their compiling. It is CPU time, because a busy
 * machine interrupts a long call more often than a short one.
 */
function statsMs(checkout: string): number {
  const limiter = new (loadFrom<Library>(checkout).FrameLimiter)({ fps: 60, clock: unevenClock() });
  const times = Float64Array.from({ length: STATS_CALLS }, () => {
    for (let frame = 0; frame < DEFAULT_WINDOW; frame++) limiter.waitSync();
    const start = processCpuMs();
    limiter.stats();
    return processCpuMs() - start;
  });
  return times.sort()[STATS_CALLS >> 1] as number;
}

const PROBES = {
  new: (checkout: string) => limiterBytes(checkout, 0),
  steady: (checkout: string) => limiterBytes(checkout, 2 * DEFAULT_WINDOW),
  changing: (checkout: string) => limiterBytes(checkout, 2 * DEFAULT_WINDOW, (n) => 60 + n / 100),
  sleep: (checkout: string) => sleepBytes(loadFrom<Library>(checkout).sleep),
  'node-sleep': () => sleepBytes(nodeSleep),
  stats: statsMs,
};

export type Probe = keyof typeof PROBES;

const [probe, checkout = ''] = process.argv.slice(2);
// The pending sleeps would keep the process alive.
process.stdout.write(`${PROBES[probe as Probe](checkout)}`, () => process.exit());
