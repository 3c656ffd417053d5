import { checkOptions, checkSignal } from '../../base/check';
import { typeError } from '../../base/errors';
import { timelineOf } from '../clock-bridge';
import { resolveClock } from '../real-clock';
import type { Gaps } from '../timeline';
import { Job } from './job';
import { JobRunner } from './job-runner';

export interface BetweenFramesOptions {
  /** Aborting it closes the iterator, and rejects the promise with an `AbortError`. */
  signal?: AbortSignal | undefined;
}

const runners = new WeakMap<Gaps, JobRunner>();

/**
 * Runs a long job in the gaps between this thread's frames, and resolves with what it returns.
 *
 * Write the job as a generator, and pass the result of calling it. The code between two `yield`s is
 * a step. A step begins only if it should end before the next deadline. One that fits no gap runs
 * straight after a frame, so the job always ends.
 */
export function betweenFrames<Result>(
  job: Iterator<unknown, Result, undefined>,
  options: BetweenFramesOptions = {},
): Promise<Result> {
  return runInGaps(undefined, job, options);
}

/** @internal The same, in the gaps of any clock. `stepMs` is what a step costs, if that is known. */
export function runInGaps<Result>(
  clock: Parameters<typeof resolveClock>[0],
  iterator: Iterator<unknown, Result, undefined>,
  options: BetweenFramesOptions = {},
  stepMs?: number,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (typeof iterator?.next !== 'function' || Symbol.asyncIterator in iterator) {
      const expected = 'a synchronous iterator, such as the result of calling a function*';
      throw typeError('job', expected, iterator);
    }
    const signal = checkSignal(checkOptions(options, ['signal']).signal);
    const { gaps } = timelineOf(resolveClock(clock));
    const runner = runners.get(gaps) ?? new JobRunner(gaps);
    runners.set(gaps, runner);
    const job = new Job(iterator, signal, {
      resolve: resolve as (value: unknown) => void,
      reject,
      ended: (ended) => runner.remove(ended),
    });
    if (stepMs !== undefined) job.cost.record(stepMs);
    runner.add(job);
    job.watchSignal();
  });
}
