const KEPT_STEPS = 16;
const MIN_STEPS = 3;
/** Finer rounding does no harm, and is hard to tell from chance. */
const MIN_GRAIN_MS = 0.5;
/** Times as large as `Date.now()` are only about this exact. */
const EPOCH_PRECISION_MS = 0.001;
/** A step shows rounding if it differs from the time that passed by this share of the grain. */
const TELLING_SHARE = 1 / 8;

/**
 * Finds a source's "grain": the unit to which it rounds its times down, such as a second or a tick.
 */
export class Grain {
  readonly #steps: { stepMs: number; passedMs: number }[] = [];
  #last: { time: number; at: number } | undefined;

  /** The source showed `time` at about the base's time `at`. Returns the unit, or 0 for none. */
  observe(time: number, at: number): number {
    const steps = this.#steps;
    if (this.#last) steps.push({ stepMs: time - this.#last.time, passedMs: at - this.#last.at });
    if (steps.length > KEPT_STEPS) steps.shift();
    this.#last = { time, at };
    const grainMs = steps.reduce((unit, { stepMs }) => commonUnit(unit, Math.abs(stepMs)), 0);
    if (steps.length < MIN_STEPS || grainMs < MIN_GRAIN_MS) return 0;
    // Exact times also have a common unit, if they are read at a steady rate. The difference is
    // that each of their steps equals the time that passed.
    const telling = steps.filter(
      ({ stepMs, passedMs }) => Math.abs(stepMs - passedMs) > TELLING_SHARE * grainMs,
    );
    // A source that stands still and then leaps has not shown that it rounds.
    const moves = steps.filter(({ stepMs }) => stepMs > 0);
    return telling.length * 3 > steps.length && moves.length > 1 ? grainMs : 0;
  }
}

/** The greatest common divisor, by Euclid's method. */
function commonUnit(a: number, b: number): number {
  while (b > EPOCH_PRECISION_MS) [a, b] = [b, Math.abs(a - b * Math.round(a / b))];
  return a;
}
