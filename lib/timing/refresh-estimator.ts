import { ROUNDING_MS } from '../schedule/time';

/** Deltas that are judged together: about half a second at 60 Hz. */
const BLOCK = 32;
/** A delta fits a period if it is within this share of it from a whole multiple. */
const FIT = 0.15;
/**
 * A block follows a refresh if this share of its deltas fit. With vsync and jitter of a tenth of a
 * refresh, more of them do. Without vsync, fewer do.
 */
const REGULAR_SHARE = 0.75;
/** A longer stall is near some multiple of any period, so it is left out. */
const MAX_REFRESHES = 4;
/** The coarsest timestamps that are allowed for: some browsers give whole milliseconds. */
const TIMESTAMP_STEP_MS = 1;
/** The share of `noiseMs` that is left after each delta. It halves in about 700 deltas. */
const NOISE_KEPT = 0.999;

/**
 * The nearest whole number of refreshes, and at least 1. A tie is rounded down, because a delta of
 * 3 ms among deltas of 2 ms is one refresh whose timestamp was rounded up.
 */
export function nearestRefreshes(deltaMs: number, refreshMs: number): number {
  return Math.max(1, Math.ceil((deltaMs - ROUNDING_MS) / refreshMs - 0.5));
}

/**
 * How far `deltaMs` may lie from a whole number of refreshes and still be that number: `share` of
 * a refresh, or more for a delta of whole milliseconds, which was probably rounded.
 */
export function slackMs(deltaMs: number, refreshMs: number, share: number): number {
  const rounded = Math.abs(deltaMs - Math.round(deltaMs)) < ROUNDING_MS;
  return Math.max(share * refreshMs, rounded ? Math.min(TIMESTAMP_STEP_MS, refreshMs / 2) : 0);
}

/** How far a sum of estimated refreshes may stray from real time before noise cannot explain it. */
export function maxDriftMs(refreshMs: number): number {
  return Math.max(refreshMs / 2, 4 * TIMESTAMP_STEP_MS);
}

/**
 * Finds the refresh period behind the deltas of a loop that waits for vsync. It divides a long
 * span by the refreshes in it, so only the noise of the span's two ends is in the result.
 */
export class RefreshEstimator {
  /** The latest estimate. It is 0 before the first delta, and rough until a block is full. */
  periodMs = 0;
  /** The furthest that a recent delta which fits lay from a whole number of refreshes. */
  noiseMs = 0;

  readonly #deltas = new Float64Array(BLOCK);
  readonly #sorted = new Float64Array(BLOCK);
  #count = 0;
  /** All the time, and all the refreshes, since the display last changed. */
  #spanMs = 0;
  #refreshes = 0;
  /** How much longer that time was than the estimates of the moment said. */
  #driftMs = 0;

  /** Returns true when this delta ends a block of deltas that followed `periodMs`. */
  add(deltaMs: number): boolean {
    if (deltaMs <= 0) return false;
    if (this.#count >= BLOCK) this.#measureNoise(deltaMs);
    this.#deltas[this.#count++ % BLOCK] = deltaMs;
    if (this.#count < BLOCK) this.#estimate(this.#deltas.subarray(0, this.#count));
    return this.#count % BLOCK === 0 && this.#estimate(this.#deltas) >= REGULAR_SHARE;
  }

  #measureNoise(deltaMs: number): void {
    const whole = refreshesIn(deltaMs, this.periodMs);
    const offMs = whole > 0 ? Math.abs(deltaMs - whole * this.periodMs) : 0;
    this.noiseMs = Math.max(offMs, this.noiseMs * NOISE_KEPT);
  }

  /** Counts the refreshes in `deltas`, and returns the share of them that fit. */
  #estimate(deltas: Float64Array): number {
    const roughMs = this.#roughPeriodMs(deltas);
    let fitting = 0;
    let refreshes = 0;
    let spanMs = 0;
    let heldMs = 0;
    for (const deltaMs of deltas) {
      // A late frame and the hurried one after it fit only together.
      const whole = refreshesIn(heldMs + deltaMs, roughMs);
      if (refreshesIn(deltaMs, roughMs) > 0) fitting += 1;
      heldMs += deltaMs;
      refreshes += whole;
      if (whole > 0) spanMs += heldMs;
      if (whole > 0 || heldMs > MAX_REFRESHES * roughMs) heldMs = 0;
    }
    if (refreshes > 0) this.#extend(spanMs, refreshes);
    else if (this.#count <= BLOCK) this.periodMs = roughMs;
    return fitting / deltas.length;
  }

  /** The mean of the deltas near the lower quartile: one refresh, even if most frames take two. */
  #roughPeriodMs(deltas: Float64Array): number {
    const sorted = this.#sorted.fill(Infinity);
    sorted.set(deltas);
    const quartileMs = sorted.sort()[deltas.length >> 2] as number;
    let sumMs = 0;
    let near = 0;
    for (const deltaMs of deltas) {
      if (deltaMs < quartileMs / 2 || nearestRefreshes(deltaMs, quartileMs) > 1) continue;
      sumMs += deltaMs;
      near += 1;
    }
    return sumMs / near;
  }

  #extend(spanMs: number, refreshes: number): void {
    this.#driftMs += spanMs - refreshes * this.periodMs;
    if (this.#count <= BLOCK || Math.abs(this.#driftMs) > maxDriftMs(this.periodMs)) {
      this.#spanMs = this.#refreshes = this.#driftMs = 0;
    }
    this.#spanMs += spanMs;
    this.#refreshes += refreshes;
    // A rate that cannot be told from a whole number of hertz is taken as that number. Steps on a
    // 60 Hz display then equal the ticks of a 60 Hz game exactly.
    const meanMs = this.#spanMs / this.#refreshes;
    const wholeRateMs = 1000 / Math.round(1000 / meanMs);
    const offMs = Math.abs(wholeRateMs - meanMs) * this.#refreshes;
    this.periodMs = offMs <= TIMESTAMP_STEP_MS && wholeRateMs > 0 ? wholeRateMs : meanMs;
  }
}

/** The whole refreshes that `deltaMs` fits, or 0 if it fits none. */
function refreshesIn(deltaMs: number, refreshMs: number): number {
  const whole = nearestRefreshes(deltaMs, refreshMs);
  const offMs = Math.abs(deltaMs - whole * refreshMs);
  const fits = offMs <= slackMs(deltaMs, refreshMs, FIT) + ROUNDING_MS;
  return fits && whole <= MAX_REFRESHES ? whole : 0;
}
