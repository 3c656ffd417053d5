/** How many runs are remembered. A run is the steps that a job takes in one slice. */
const RUNS = 32;
/** One run in this many, the longest, is ignored as a mishap, such as a garbage collection. */
const RUNS_PER_MISHAP = 10;
/** What a step is taken to cost before one has been timed. */
const UNKNOWN_MS = 50;
const HEADROOM = 1.03;
/** The time between the end of a step and the wake that follows it. */
const STEP_TO_WAKE_MS = 0.03;

/** What a job's steps cost, judged by the longest step in each of its latest runs. */
export class StepCost {
  /** What a step usually takes. */
  usualMs = UNKNOWN_MS;
  /** What a step hardly ever takes more than. */
  safeMs = UNKNOWN_MS;

  readonly #longest: number[] = [];

  record(longestMs: number): void {
    if (this.#longest.push(longestMs) > RUNS) this.#longest.shift();
    const sorted = Float64Array.from(this.#longest).sort();
    const highMs = sorted.at(-1 - Math.floor(sorted.length / RUNS_PER_MISHAP)) as number;
    // The latest run counts at once, in case the job has moved on to another kind of step.
    this.safeMs = Math.max(highMs, longestMs) * HEADROOM + STEP_TO_WAKE_MS;
    this.usualMs = Math.min(sorted[sorted.length >> 1] as number, longestMs) + STEP_TO_WAKE_MS;
  }
}
