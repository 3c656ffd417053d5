// Runs the recorder's long jobs, which are summing up and saving, on a thread that has loops.

import { realNow } from '../platform/node/real-now';
import { realTimeout } from '../platform/node/real-timers';
import { runInGaps } from '../wait/jobs/between-frames';
import { systemClock } from '../wait/real-clock';
import { finish, type Steps } from './explain/steps';

/** A slice of a job is short enough to fit into the gaps between a thousand loops' frames. */
const SLICE_MS = 0.05;
const SPELL_MS = 1;

/** Runs one step, and more until a slice is over. Says whether the job is done. */
export function runSlice(steps: Iterator<unknown>): boolean {
  const until = realNow() + SLICE_MS;
  while (!steps.next().done) if (realNow() >= until) return false;
  return true;
}

export const sleep = (ms: number): Promise<void> =>
  new Promise((next) => realTimeout(next, ms, false));

/**
 * Runs about a millisecond of a job in the gaps between frames, and says whether it is done. An
 * overloaded thread has no gaps, so what is left after `patienceMs` is run at once.
 */
export async function runSpell(steps: Iterator<unknown>, patienceMs: number): Promise<boolean> {
  let isDone = false;
  function* slices(): Steps<void> {
    for (let usedMs = 0; !isDone && usedMs < SPELL_MS; yield) {
      const began = realNow();
      isDone = runSlice(steps);
      usedMs += realNow() - began;
    }
  }
  const spell = slices();
  await Promise.race([runInGaps(systemClock, spell, {}, SLICE_MS), sleep(patienceMs)]);
  finish(spell);
  return isDone;
}
