/**
 * A derived clock's time as a function of its base's. It shows `time` when the base shows `base`.
 * For the next `slewMs` of base time it runs at `slewRate`, to correct an error gradually, and
 * after that at `rate`. It never falls as the base rises, not even by rounding. A rate of 0 is a
 * paused clock.
 */
export class TimeMap {
  readonly #slewEnd: number;
  readonly #timeAtSlewEnd: number;

  constructor(
    readonly base: number,
    readonly time: number,
    readonly rate: number,
    readonly slewRate = rate,
    slewMs = 0,
  ) {
    this.#slewEnd = base + slewMs;
    this.#timeAtSlewEnd = time + (this.#slewEnd - base) * slewRate;
  }

  fromBase(base: number): number {
    if (base >= this.#slewEnd) return this.#timeAtSlewEnd + (base - this.#slewEnd) * this.rate;
    return this.time + (base - this.base) * (base > this.base ? this.slewRate : this.rate);
  }

  /** How much faster than `rate` it runs at this time. */
  slewAt(base: number): number {
    return base < this.#slewEnd ? this.slewRate - this.rate : 0;
  }

  /** A base time at which `time` has been reached, or Infinity if it never will be. */
  toBase(time: number): number {
    if (this.rate === 0) return time <= this.time ? this.base : Infinity;
    let base =
      time >= this.#timeAtSlewEnd
        ? this.#slewEnd + (time - this.#timeAtSlewEnd) / this.rate
        : this.base + (time - this.time) / (time > this.time ? this.slewRate : this.rate);
    base = Math.max(base, -Number.MAX_VALUE);
    // Rounding can make the result convert back to just under `time`, and a wait would end early.
    let nudge = Number.EPSILON * Math.max(1, Math.abs(base));
    for (; this.fromBase(base) < time; nudge *= 2) base += nudge;
    return base;
  }
}
