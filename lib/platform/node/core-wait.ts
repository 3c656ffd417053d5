import { readText } from './read-text';

/**
 * Linux keeps three totals for the calling thread here: nanoseconds on a core, nanoseconds of
 * waiting for one, and the number of times that it ran.
 */
export const SCHEDULER_TOTALS = '/proc/thread-self/schedstat';

/** How long the thread has waited for a core while it was ready to run. NaN if that is not known. */
export function coreWaitMs(totals = readText(SCHEDULER_TOTALS)): number {
  return Number(totals.split(' ')[1]) / 1e6;
}
