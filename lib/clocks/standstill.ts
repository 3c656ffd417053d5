/** A source has stopped when it shows one time for this many of its usual steps, and this long. */
const STILL_STEPS = 3;
const MIN_STILL_MS = 200;
/** Until a source has moved, it may be one that counts whole seconds. */
const UNKNOWN_STEP_MS = 500;
const KEPT_STEPS = 5;

/** What a reading says of the source. `'repeated'` is the same time again, but not yet for long. */
export type Motion = 'moved' | 'repeated' | 'stopped' | 'resumed';

/** Tells a source that has stopped, such as a paused video, from one whose time moves in steps. */
export class Standstill {
  /** The time at which the source stands, while it does. */
  stoppedAt: number | undefined;
  readonly #steps: number[] = [];
  #time: number | undefined;
  #hasRepeated = false;
  /** The base's time when the source first showed its latest time. */
  since = 0;

  observe(time: number, at: number): Motion {
    const last = this.#time;
    if (time === last) {
      this.#hasRepeated = true;
      if (at - this.since > this.#patienceMs()) this.stoppedAt = time;
      return this.stoppedAt === undefined ? 'repeated' : 'stopped';
    }
    const startsLate = this.#startsLate(time, at);
    this.#time = time;
    this.since = at;
    // One new time from a stopped source may be a wild reading, or a seek while it is paused. It
    // counts as running again only after two.
    const { stoppedAt } = this;
    if (stoppedAt !== undefined && (last === stoppedAt || time === stoppedAt)) return 'stopped';
    if (last !== undefined) this.#steps.push(Math.abs(time - last));
    if (this.#steps.length > KEPT_STEPS) this.#steps.shift();
    this.stoppedAt = undefined;
    return stoppedAt === undefined && !startsLate ? 'moved' : 'resumed';
  }

  /**
   * Whether the source has only just started. It has if its first step is far shorter than the time
   * for which it showed its first value.
   */
  #startsLate(time: number, at: number): boolean {
    if (this.#steps.length > 0 || !this.#hasRepeated) return false;
    return at - this.since - Math.abs(time - (this.#time as number)) > MIN_STILL_MS;
  }

  #patienceMs(): number {
    const steps = Float64Array.from(this.#steps).sort();
    const usualMs = steps[(steps.length - 1) >> 1] ?? UNKNOWN_STEP_MS;
    return Math.max(MIN_STILL_MS, STILL_STEPS * usualMs);
  }
}
