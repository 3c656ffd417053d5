// Finds the tick that a timer really has, which need not be the one that its OS claims.

import { type Summary, summarize } from '../stats/summary';
import type { Clock } from '../wait/clock';

/** The shortest sleep that we ask for. A shorter one could be over before the OS was called. */
const BRIEF_MS = 0.05;
/** Long enough for several sleeps of each length on Windows' coarsest tick. */
const ROUND_MS = 200;

/** Sleeps for each length in turn, so that all meet the same noise. Returns their medians. */
function timeSleeps(clock: Clock, lengthsMs: number[]): number[] {
  const series = lengthsMs.map((askedMs) => ({ askedMs, tookMs: [] as number[] }));
  for (const end = clock.now() + ROUND_MS; clock.now() < end; ) {
    for (const { askedMs, tookMs } of series) {
      const began = clock.now();
      clock.sleepUntilSync(began + askedMs, { spinMs: 0 });
      tookMs.push(clock.now() - began);
    }
  }
  return series.map(({ tookMs }) => (summarize(tookMs) as Summary).p50);
}

/**
 * On a timer that ticks, each brief sleep lasts one tick, and asking for half a tick more changes
 * nothing. On a timer that is only slow to wake, the sleep grows, and the measured tick is null.
 */
export function measureTick(clock: Clock) {
  const [guessMs] = timeSleeps(clock, [BRIEF_MS]) as [number];
  const addedMs = guessMs / 2;
  const [briefMs, longerMs] = timeSleeps(clock, [BRIEF_MS, BRIEF_MS + addedMs]) as [number, number];
  const ticks = Math.abs(longerMs - briefMs) < addedMs / 4;
  return { shortestSleepMs: briefMs, measuredTickMs: ticks ? briefMs : null };
}
