/**
 * The spin that one more punctual frame is worth. Replaying a VM's wakes at 144 Hz, 2 ms gained two
 * more points of intervals within 50 µs for 40% more spin, and 0.5 ms lost nearly as many.
 */
const MISS_COST_MS = 1;
/** A timer that ends half of its sleeps later than this is coarse. A 0.5 ms tick is one. */
const COARSE_OVERSHOOT_MS = 0.2;
/** The next sleep may be worse than any so far, by about this share of their spread. */
const HEADROOM = 0.03;
/** An overshoot ends at the wake, and on cold caches the way from there to the spin takes this long. */
const LEAST_HEADROOM_MS = 0.01;

/**
 * Picks a margin from sorted overshoots. It is a quantile, and a higher one is taken only while the
 * frames that it saves are worth the spin that it adds to all the others. So a rare, long delay,
 * which no affordable spin would hide, leaves the margin alone, while a tick is covered whole.
 */
export function estimateMargin(sorted: Float64Array): { marginMs: number; coarse: boolean } {
  const last = sorted.length - 1;
  const quartileMs = sorted[last >> 2] as number;
  const coarse = (sorted[last >> 1] as number) > COARSE_OVERSHOOT_MS;
  // Sleeps end evenly across a tick, and covering all of it pays once a frame is worth two ticks.
  // A delay that every sleep has is no part of a tick, so only their spread counts.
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
  const headroomMs = Math.max(LEAST_HEADROOM_MS, HEADROOM * (bestMs - (sorted[0] as number)));
  return { marginMs: bestMs + headroomMs, coarse };
}
