// The geometry behind the fit. Each reading is a point that the true line cannot pass under, so the
// best line for a given slope is the lowest one that no point lies above.

import { nearestRank } from '../stats/summary';

/** At base time `at`, some quantity was `value` or more. */
export interface Bound {
  readonly at: number;
  readonly value: number;
}

/** With fewer bounds than this, their noise cannot be measured and is taken as a network's. */
export const MIN_BOUNDS = 5;
const UNKNOWN_NOISE_MS = 10;
const MIN_NOISE_MS = 0.001;

/** The lines that lie on top of a set of bounds: one for each slope. */
export class Envelope {
  readonly count: number;
  /**
   * The median time of the bounds. A line that is lowest here is close to them all. The mean time
   * would let one stale bound after a long silence tilt the line.
   */
  readonly middle: number;
  /** The highest value. Lines are measured from it, which keeps their precision at any size. */
  readonly peak: number;
  /** How far under the closest line a bound typically lies. */
  readonly noiseMs: number;
  /** The upper convex hull. No other bound can touch a line. */
  readonly #corners: Bound[] = [];

  /** Takes one bound or more, in order of time. */
  constructor(readonly bounds: readonly Bound[]) {
    this.count = bounds.length;
    this.middle = (bounds[(this.count - 1) >> 1] as Bound).at;
    for (const bound of bounds) this.#addCorner(bound);
    this.peak = Math.max(...this.#corners.map(({ value }) => value));
    this.noiseMs = this.count < MIN_BOUNDS ? UNKNOWN_NOISE_MS : this.#measureNoise();
  }

  /** How far over `peak` the line with this slope is at `middle`. */
  lift(slope: number): number {
    let lift = -Infinity;
    for (const { at, value } of this.#corners) {
      lift = Math.max(lift, value - this.peak + slope * (this.middle - at));
    }
    return lift;
  }

  /** How far each bound lies under the line with this slope. */
  gaps(slope: number): Float64Array {
    const lift = this.lift(slope);
    const gaps = new Float64Array(this.count);
    this.bounds.forEach(({ at, value }, index) => {
      gaps[index] = this.peak - value + lift + slope * (at - this.middle);
    });
    return gaps;
  }

  #addCorner(bound: Bound): void {
    const corners = this.#corners;
    while (corners.length >= 2) {
      const before = corners.at(-2) as Bound;
      if (slopeBetween(before, corners.at(-1) as Bound) > slopeBetween(before, bound)) break;
      corners.pop();
    }
    corners.push(bound);
  }

  #measureNoise(): number {
    const after = this.#corners.findIndex(({ at }) => at > this.middle);
    const slope = slopeBetween(this.#corners[after - 1] as Bound, this.#corners[after] as Bound);
    // The two smallest gaps are those of the corners that the line rests on.
    const median = nearestRank(this.gaps(slope).sort().subarray(2), 500);
    // Delays are taken to be exponential, and this is then their mean.
    return Math.max(MIN_NOISE_MS, median / Math.LN2);
  }
}

function slopeBetween(from: Bound, to: Bound): number {
  return (to.value - from.value) / (to.at - from.at);
}
