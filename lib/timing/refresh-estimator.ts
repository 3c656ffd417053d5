/** Deltas per estimate: enough to average jitter out, and about half a second at 60 Hz. */
const BLOCK = 32;
/** A delta fits a period if it is within this share of it from a whole multiple. */
const FIT = 0.15;
/** Jitter of a tenth of a refresh leaves more than this fitting, and free-running deltas fewer. */
const REGULAR_SHARE = 0.75;

/** Finds the refresh period behind the deltas of a loop that waits for vsync. */
export class RefreshEstimator {
  /** The latest estimate. It is 0 before the first delta, and rough until a block is full. */
  periodMs = 0;

  readonly #deltas = new Float64Array(BLOCK);
  #count = 0;

  /** Returns true when this delta ends a block of deltas that followed `periodMs`. */
  add(deltaMs: number): boolean {
    if (deltaMs <= 0) return false;
    this.#deltas[this.#count++ % BLOCK] = deltaMs;
    if (this.#count < BLOCK) this.#fit(this.#deltas.subarray(0, this.#count));
    return this.#count % BLOCK === 0 && this.#fit(this.#deltas) >= REGULAR_SHARE;
  }

  /** Takes the median as one refresh and refines it. Returns the share of deltas that fit. */
  #fit(deltas: Float64Array): number {
    const median = deltas.sort()[(deltas.length - 1) >> 1] as number;
    let fitting = 0;
    let refreshes = 0;
    let spanMs = 0;
    for (const deltaMs of deltas) {
      const whole = Math.max(1, Math.round(deltaMs / median));
      // Any long stall is near some multiple, and would outweigh the rest.
      if (whole > 4 || Math.abs(deltaMs / median - whole) > FIT) continue;
      fitting += 1;
      refreshes += whole;
      spanMs += deltaMs;
    }
    this.periodMs = spanMs / refreshes;
    return fitting / deltas.length;
  }
}
