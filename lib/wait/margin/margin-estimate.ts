/**
 * How much spin we will pay, in all, to make one more frame punctual. On a VM's recorded wakes at
 * 144 Hz, 2 ms put two points more of the intervals within 50 µs, for 40% more spin. 0.5 ms lost
 * nearly two points.
 */
const MISS_COST_MS = 1;
/**
 * A timer counts as coarse if half of its sleeps overshoot by more than this, as they do on a 0.5
 * ms tick.
 */
const COARSE_OVERSHOOT_MS = 0.2;
/** The next sleep may be worse than any so far, by about this share of their spread. */
const HEADROOM_SHARE = 0.03;
/**
 * An overshoot is measured at the wake. On cold caches it takes this much longer to reach the spin.
 */
const LEAST_HEADROOM_MS = 0.01;

/**
 * Picks a margin from sorted overshoots. The margin is a quantile of them. A higher quantile is
 * taken only if the frames that it saves are worth the spin that it adds to all the others.
 *
 * So a timer's tick is covered whole, while a rare, long delay leaves the margin alone. That suits
 * a busy machine too, where a wake is either prompt or a whole tick of the scheduler late, and
 * spinning would only use up the thread's claim to a core.
 */
export function estimateMargin(sorted: Float64Array): { marginMs: number; coarse: boolean } {
  const last = sorted.length - 1;
  const quartileMs = sorted[last >> 2] as number;
  const coarse = (sorted[last >> 1] as number) > COARSE_OVERSHOOT_MS;
  // On a timer that ticks, overshoots are spread evenly across the tick, and covering all of it
  // pays only if a frame is worth two ticks. So we add two ticks to a frame's worth, taking the
  // spread of the lowest quarter of the overshoots as a quarter of a tick.
  const missCostMs = MISS_COST_MS + 8 * (quartileMs - (sorted[0] as number));

  // Tries the margins that leave half the sleeps late, then a quarter, and so on down to none.
  let at = last >> 1;
  let best = at;
  for (let cost = 0, lowest = 0; at < last; ) {
    const next = (at + last + 1) >> 1;
    const addedMs = (sorted[next] as number) - (sorted[at] as number);
    cost += (addedMs * (at + next + 2)) / 2 - missCostMs * (next - at);
    at = next;
    if (cost >= lowest) continue;
    lowest = cost;
    best = at;
  }
  const bestMs = sorted[best] as number;
  const headroomMs = Math.max(LEAST_HEADROOM_MS, HEADROOM_SHARE * (bestMs - (sorted[0] as number)));
  return { marginMs: bestMs + headroomMs, coarse };
}
