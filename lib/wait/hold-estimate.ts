/** No hold is longer than this, because every message that arrives meanwhile has to wait for it. */
export const LONGEST_HOLD_MS = 4;
/** Each millisecond of hold must make at least this share of the frames punctual. */
const LEAST_GAIN_PER_MS = 0.004;
/**
 * The next delay may be longer than any so far, so the hold is this many times the delay that it is
 * meant to cover.
 */
const HEADROOM = 1.25;
/**
 * A few delays say little about the next. So the headroom grows by this, divided by their number.
 */
const EXTRA_HEADROOM_DELAYS = 3;
/** Fewer delays than this may be chance, such as the program's start, and bring no hold. */
const FEWEST_DELAYS = 3;
/**
 * A hold is used only if it could cover most of the latest delays. We look at just this many, so
 * that a change in the program shows quickly.
 */
const LATEST_DELAYS = 12;

/**
 * Picks how long before a deadline to take the thread, or 0 if that would not be worth it.
 *
 * `delaysMs` says, oldest first, how late other work made some of the last `wakes` wakes. The rest
 * were on time. Holding before all of those wakes may take `affordableMs` in all.
 */
export function estimateHold(delaysMs: number[], wakes: number, affordableMs: number): number {
  const latest = delaysMs.slice(-LATEST_DELAYS);
  const coverable = latest.filter((ms) => ms <= LONGEST_HOLD_MS).length;
  if (coverable < FEWEST_DELAYS || 2 * coverable <= latest.length) return 0;

  const sorted = Float64Array.from(delaysMs).sort();
  const longestMs = Math.min(LONGEST_HOLD_MS, longestAffordable(sorted, wakes, affordableMs));
  // Try each delay as the length of the hold, and weigh the frames that it saves against its cost.
  let bestMs = 0;
  let bestGain = 0;
  for (let saved = 1; saved <= sorted.length; saved++) {
    const ms = sorted[saved - 1] as number;
    if (ms > longestMs) break;
    const gain = saved / wakes - LEAST_GAIN_PER_MS * ms;
    if (gain <= bestGain) continue;
    bestGain = gain;
    bestMs = ms;
  }
  return Math.min(longestMs, bestMs * (HEADROOM + EXTRA_HEADROOM_DELAYS / sorted.length));
}

/**
 * The longest hold that takes no more than `affordableMs` over all the wakes. A wake that comes
 * late has that much less left to hold, so a busy thread can afford a longer hold.
 */
function longestAffordable(sorted: Float64Array, wakes: number, affordableMs: number): number {
  let holds = wakes - sorted.length;
  let totalMs = affordableMs;
  for (const delayMs of sorted) {
    if (delayMs * holds >= totalMs) break;
    holds += 1;
    totalMs += delayMs;
  }
  return totalMs / holds;
}
