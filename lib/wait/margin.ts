import type { Decoy } from './decoy';

const WINDOW = 256;
/** Samples older than this are dropped, which bounds how long a bad spell can matter. */
const WINDOW_MS = 1500;
/** No sample ages the others by more, so a slow loop keeps 30 of them and a pause loses none. */
const LONGEST_STEP_MS = 50;
const UPDATE_EVERY_MS = 200;
const LEAST_SAMPLES = 8;
/** The margin before anything is known: about the 90th percentile of overshoot in a cloud VM. */
const INITIAL_MS = 0.25;
const MAX_MS = 1;
const HEADROOM_MS = 0.01;
/**
 * The spin that one more punctual frame is worth. At 144 Hz in a VM, 1 ms lost about 4 points of
 * intervals within 50 µs, and 5 ms gained none for a tenth more CPU.
 */
const MISS_COST_MS = 2;
/** Where threads compete for the core, spin also makes later wakes wait for a scheduler tick. */
const CONTENDED_MISS_COST_MS = 0.4;

/**
 * Learns how far ahead of a deadline to wake, from how far recent sleeps overshot.
 *
 * The margin is a quantile of the window. Which quantile is a trade: a higher one is taken only
 * while the frames that it saves are worth the spin that it adds to all the others. So a rare,
 * long delay, which no affordable spin would hide, leaves the margin alone.
 */
export class MarginEstimator {
  readonly #overshoots = new Float64Array(WINDOW);
  /** When each sample was taken, by `#age`. */
  readonly #born = new Float64Array(WINDOW).fill(-Infinity);
  readonly #sorted = new Float64Array(WINDOW);
  readonly #resolutionMs: number;
  readonly #decoy: Decoy;
  #recorded = 0;
  #recordedAt = -Infinity;
  #age = 0;
  #ageAtUpdate = -Infinity;
  #marginMs = 0;

  constructor(resolutionMs: number, decoy: Decoy) {
    this.#decoy = decoy;
    this.#resolutionMs = resolutionMs;
  }

  /** This is on the way to a frame, so it only stores. The sums wait for `marginMs`. */
  record(overshootMs: number, now: number): void {
    this.#age += Math.min(now - this.#recordedAt, LONGEST_STEP_MS);
    this.#recordedAt = now;
    const at = this.#recorded++ % WINDOW;
    this.#overshoots[at] = overshootMs;
    this.#born[at] = this.#age;
  }

  get marginMs(): number {
    if (this.#age - this.#ageAtUpdate >= UPDATE_EVERY_MS) {
      this.#ageAtUpdate = this.#age;
      this.#marginMs = this.#estimate();
    }
    return this.#marginMs;
  }

  #estimate(): number {
    let count = 0;
    for (let at = 0; at < WINDOW; at++) {
      if (this.#age - (this.#born[at] as number) > WINDOW_MS) continue;
      this.#sorted[count++] = this.#overshoots[at] as number;
    }
    if (count < LEAST_SAMPLES) return this.#resolutionMs + INITIAL_MS;

    const sorted = this.#sorted.subarray(0, count).sort();
    const capMs = this.#resolutionMs + MAX_MS;
    const worthMs = this.#decoy.contended ? CONTENDED_MISS_COST_MS : MISS_COST_MS;
    // A ticking timer overshoots evenly across its tick, and all of that is worth covering.
    const missCostMs = worthMs * (1 + this.#resolutionMs);
    let best = 0;
    let lowestCost = count * missCostMs;
    let sum = 0;
    for (let covered = 1; covered <= count; covered++) {
      const candidate = sorted[covered - 1] as number;
      if (candidate > capMs) break;
      sum += candidate;
      const cost = covered * candidate - sum + (count - covered) * missCostMs;
      if (cost >= lowestCost) continue;
      best = candidate;
      lowestCost = cost;
    }
    return Math.max(best, this.#resolutionMs) + HEADROOM_MS;
  }
}
