const WINDOW = 256;
/** Samples older than this are dropped, which bounds how long an outlier can matter. */
const WINDOW_MS = 1500;
const UPDATE_EVERY = 8;
/** The margin before anything is known: about the 95th percentile of overshoot in a cloud VM. */
const INITIAL_MS = 0.25;
const MAX_MS = 1;
const HEADROOM_MS = 0.02;
/** The spin that one more punctual frame is worth. */
const MISS_COST_MS = 6;

/**
 * Learns how far ahead of a deadline to wake, from how far recent sleeps overshot.
 *
 * The margin is a quantile of the window. Which quantile is a trade: a higher one is taken only
 * while the frames that it saves are worth the spin that it adds to all the others. So a rare,
 * long delay, which no affordable spin would hide, leaves the margin alone.
 */
export class MarginEstimator {
  readonly #overshoots = new Float64Array(WINDOW);
  readonly #times = new Float64Array(WINDOW).fill(-Infinity);
  readonly #sorted = new Float64Array(WINDOW);
  readonly #resolutionMs: number;
  #recorded = 0;
  #updatedAt = -Infinity;
  #marginMs = 0;

  constructor(resolutionMs: number) {
    this.#resolutionMs = resolutionMs;
  }

  /** This is on the way to a frame, so it only stores. The sums wait for `marginMs`. */
  record(overshootMs: number, now: number): void {
    const at = this.#recorded++ % WINDOW;
    this.#overshoots[at] = overshootMs;
    this.#times[at] = now;
  }

  marginMs(now: number): number {
    if (now - this.#updatedAt >= 100) {
      this.#updatedAt = now;
      this.#marginMs = this.#estimate(now);
    }
    return this.#marginMs;
  }

  #estimate(now: number): number {
    let count = 0;
    for (let at = 0; at < WINDOW; at++) {
      if (now - (this.#times[at] as number) > WINDOW_MS) continue;
      this.#sorted[count++] = this.#overshoots[at] as number;
    }
    if (count < UPDATE_EVERY) return this.#resolutionMs + INITIAL_MS;

    const sorted = this.#sorted.subarray(0, count).sort();
    const capMs = this.#resolutionMs + MAX_MS;
    // A ticking timer overshoots evenly across its tick, and all of that is worth covering.
    const missCostMs = MISS_COST_MS * (1 + this.#resolutionMs);
    let best = 0;
    let lowestCost = count * missCostMs;
    let sum = 0;
    for (let covered = 1; covered <= count; covered++) {
      const candidate = sorted[covered - 1] as number;
      if (candidate > capMs) break;
      sum += candidate;
      const cost = covered * candidate - sum + (count - covered) * missCostMs;
      if (cost < lowestCost) [best, lowestCost] = [candidate, cost];
    }
    return Math.max(best, this.#resolutionMs) + HEADROOM_MS;
  }
}
