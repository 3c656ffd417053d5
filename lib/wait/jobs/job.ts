import { unwatchAbort, watchAbort } from '../../base/abort';
import { abortError, typeError } from '../../base/errors';
import { host } from '../../platform/host';
import type { Gaps } from '../timeline';
import { StepCost } from './step-cost';

/** A run of steps also ends after this many, in case the clock is coarse or stands still. */
const MOST_STEPS = 4096;

interface Outcome {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  /** Called when the job is over, whether it returned, threw or was aborted. */
  ended(job: Job): void;
}

/** One call of `betweenFrames`: its iterator, and what its steps cost. */
export class Job {
  readonly cost = new StepCost();
  isOver = false;

  readonly #iterator: Iterator<unknown>;
  readonly #signal: AbortSignal | undefined;
  readonly #outcome: Outcome;
  readonly #scope = host.captureScope('betweenFrames', { keepsAlive: true });
  #isStepping = false;

  constructor(iterator: Iterator<unknown>, signal: AbortSignal | undefined, outcome: Outcome) {
    this.#iterator = iterator;
    this.#signal = signal;
    this.#outcome = outcome;
  }

  watchSignal(): void {
    watchAbort(this.#signal, this.#abort);
  }

  /**
   * Runs one step, and then more while each should end within the gap, but begins none after
   * `runEnds`. With `ignoresGap`, a step need only end by `runEnds`. Returns the time.
   */
  run(gaps: Gaps, runEnds: number, ignoresGap: boolean): number {
    const run = (): number => this.#run(gaps, runEnds, ignoresGap);
    return this.#scope.runInAsyncScope(run, undefined, undefined);
  }

  #run(gaps: Gaps, runEnds: number, ignoresGap: boolean): number {
    const { cost } = this;
    let now = gaps.now();
    let longestMs = 0;
    for (let steps = 1; ; steps++) {
      const began = now;
      this.#step();
      now = gaps.now();
      longestMs = Math.max(longestMs, now - began);
      const freeUntil = ignoresGap ? runEnds : gaps.freeUntil();
      const fits = now + Math.max(cost.safeMs, longestMs) <= freeUntil;
      if (this.isOver || !fits || now >= runEnds || steps === MOST_STEPS) break;
    }
    cost.record(longestMs);
    return now;
  }

  #step(): void {
    this.#isStepping = true;
    try {
      const step = this.#iterator.next();
      if (typeof step !== 'object' || step === null || 'then' in step) {
        throw typeError("What a job's next() returns", '{ done, value }, and no promise', step);
      }
      if (step.done) this.#end(this.#outcome.resolve, step.value);
    } catch (error) {
      this.#end(this.#outcome.reject, error);
    }
    this.#isStepping = false;
    if (this.#signal?.aborted) this.#abort();
  }

  readonly #abort = (): void => {
    // A generator cannot be closed from inside one of its own steps.
    if (this.isOver || this.#isStepping) return;
    let error: unknown = abortError('The job was aborted', this.#signal?.reason);
    try {
      this.#iterator.return?.();
    } catch (cleanUpError) {
      error = cleanUpError;
    }
    this.#end(this.#outcome.reject, error);
  };

  #end(settle: (value: unknown) => void, value: unknown): void {
    this.isOver = true;
    unwatchAbort(this.#signal, this.#abort);
    this.#scope.emitDestroy?.();
    this.#outcome.ended(this);
    settle(value);
  }
}
