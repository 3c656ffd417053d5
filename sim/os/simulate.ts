import { FrameLimiter, type SpinMs } from '../../lib';
import { SystemClock } from '../../lib/wait/system-clock';
import { seeded } from '../random';
import { ScriptedBackend } from './scripted-backend';
import type { TimerModel } from './timer-models';

const LATE_MS = 0.05;
/** Long enough for a claim about the timer to have been tested. */
const WARM_UP_MS = 12_000;
const TIMED_MS = 20_000;

export interface Outcome {
  /** Slots that were released over 50 µs late, or skipped. */
  lateShare: number;
  meanLatenessMs: number;
  spinShare: number;
}

export interface Run {
  model: TimerModel;
  fps: number;
  seed: number;
  /** The share of each period that other work takes, in a handler that follows the frame. */
  otherWork?: number;
  origin?: number;
}

function setUp({ model, fps, seed, origin }: Run, spinMs: SpinMs) {
  const os = new ScriptedBackend(model(seeded(seed * 7919)));
  const clock = new SystemClock(os);
  const limiter = new FrameLimiter({ fps, spinMs, origin, clock, statsWindow: 1 });
  const warmUpMs = spinMs === 'auto' ? WARM_UP_MS : 0;
  const totals = { slots: 0, late: 0, latenessMs: 0, spunBeforeMs: 0 };
  return {
    os,
    limiter,
    endMs: warmUpMs + TIMED_MS,
    count({ time, latenessMs, skipped }: { time: number; latenessMs: number; skipped: number }) {
      if (time < warmUpMs) {
        totals.spunBeforeMs = os.spunMs;
        return;
      }
      totals.slots += 1 + skipped;
      totals.late += Number(latenessMs > LATE_MS) + skipped;
      totals.latenessMs += latenessMs;
    },
    outcome: (): Outcome => ({
      lateShare: totals.late / totals.slots,
      meanLatenessMs: totals.latenessMs / totals.slots,
      spinShare: (os.spunMs - totals.spunBeforeMs) / (os.time - warmUpMs),
    }),
  };
}

export function simulateBlocking(run: Run, spinMs: SpinMs): Outcome {
  const { os, limiter, endMs, count, outcome } = setUp(run, spinMs);
  while (os.time < endMs) count(limiter.waitSync());
  return outcome();
}

export async function simulateAsync(run: Run): Promise<Outcome> {
  const { os, limiter, endMs, count, outcome } = setUp(run, 'auto');
  const handler = (): void => os.work(limiter.periodMs * (run.otherWork ?? 0));
  limiter.start((frame) => {
    count(frame);
    if (run.otherWork) os.deliver(os.time, handler);
  });
  await os.runFor(endMs);
  await limiter.stop();
  return outcome();
}

/** The outcome of the smallest fixed margin that is `goodEnough`, to about a microsecond. */
export function bestFixed(run: Run, goodEnough: (outcome: Outcome) => boolean): Outcome {
  let [low, high] = [0, 16.384];
  while (high - low > 0.001) {
    const middle = (low + high) / 2;
    if (goodEnough(simulateBlocking(run, middle))) high = middle;
    else low = middle;
  }
  return simulateBlocking(run, high);
}
