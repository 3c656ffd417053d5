// Runs the recorder's long jobs, which are summing up and saving, on a thread that has loops.

import { realNow } from '../host/real-now';
import { realTimeout } from '../host/real-timers';
import { runInGaps } from '../thread/between-frames';
import { systemClock } from '../thread/real-clock';

/** This fits into the gaps of a thousand loops. */
const SLICE_MS = 0.05;
/** A job that finds no gaps takes its share of the thread this often, and this much at most. */
const TAKE = { everyMs: 5, mostMs: 1.5 };

/** Runs one step, and more until the time is up. Says whether the job is done. */
export function stepFor(steps: Iterator<unknown>, ms = SLICE_MS): boolean {
  const until = realNow() + ms;
  while (!steps.next().done) if (realNow() >= until) return false;
  return true;
}

/**
 * Runs a job in the gaps between frames. An overloaded thread has no gaps, and that is when a
 * recording matters most, so a timer makes up the job's time to `leastShare` of the thread's.
 */
export async function inSpareTime(steps: Iterator<unknown>, leastShare: number): Promise<void> {
  let paidUntil = realNow();
  function* inGaps(): Generator<undefined, void> {
    for (; !stepFor(steps); paidUntil += SLICE_MS / leastShare) yield;
  }
  async function byTimer(): Promise<void> {
    do {
      paidUntil = realNow();
      await new Promise<void>((next) => realTimeout(next, TAKE.everyMs, false));
    } while (!stepFor(steps, Math.min(leastShare * (realNow() - paidUntil), TAKE.mostMs)));
  }
  await Promise.race([runInGaps(systemClock, inGaps()), byTimer()]);
}
