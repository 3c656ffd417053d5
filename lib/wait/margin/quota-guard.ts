// A container can limit a process to so much CPU time in each period of 100 ms. A process that uses
// it up is stopped for the rest of the period, which costs far more than a spin gains. So we spin
// only in the room that the process's other work leaves. Any throttling, whichever process caused
// it, stops the spin for a while.

import type { CpuQuota } from '../../platform/backend-types';

export const CHECK_EVERY_MS = 100;
/** This share of the quota is never spun, in case the next period has more work than the last. */
const RESERVE = 0.2;
/**
 * The reserve is at least this many cores, because V8's collector and compiler can take 10 ms of a
 * period without warning.
 */
const LEAST_RESERVE = 0.15;
/**
 * Work comes in bursts, so its peak is forgotten slowly. It is multiplied by this at each check,
 * and falls to a third in 2 s.
 */
const FADE = 0.95;

/** Works out how much spinning fits under a CPU quota, beside all the process's other work. */
export class QuotaGuard {
  readonly #quota: CpuQuota;
  #last: { time: number; workMs: number; throttles: number } | undefined;
  /**
   * The recent peak of the process's other work, in cores. It starts at the whole quota, so that
   * nothing is spun until we know that there is room.
   */
  #peakWork: number;

  constructor(quota: CpuQuota) {
    this.#quota = quota;
    this.#peakWork = quota.cores;
  }

  /** The share of wall time that can be spun. `spunMs` is a running total. */
  share(now: number, spunMs: number): number {
    const last = this.#last;
    if (!last || now - last.time >= CHECK_EVERY_MS) {
      const next = {
        time: now,
        workMs: this.#quota.usedMs() - spunMs,
        throttles: this.#quota.throttles(),
      };
      this.#last = next;
      if (last) {
        const elapsedMs = now - last.time;
        // A throttle also reveals the work of other processes that share the quota.
        const work =
          next.throttles > last.throttles
            ? this.#quota.cores
            : (next.workMs - last.workMs) / elapsedMs;
        this.#peakWork = Math.max(work, this.#peakWork * FADE);
      }
    }
    const { cores } = this.#quota;
    const usable = cores - Math.max(RESERVE * cores, LEAST_RESERVE);
    // Half, because the budget can spend a period's savings on top of that period's income.
    return Math.max(0, usable - this.#peakWork) / 2;
  }
}
