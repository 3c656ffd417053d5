import type { CpuQuota } from '../../platform/backend-types';

export const CHECK_EVERY_MS = 100;
/** Spin leaves this share of the quota alone, for a period that is heavier than the last. */
const RESERVE = 0.2;
/** The least reserve, in cores: V8's collector and compiler take 10 ms of a period unannounced. */
const LEAST_RESERVE = 0.15;
/** Work comes in bursts, so a peak fades by only this much a check: to a third in 2 s of waiting. */
const FADE = 0.95;

/** Works out how much spinning fits under a CPU quota, beside all the process's other work. */
export class QuotaGuard {
  readonly #quota: CpuQuota;
  #last: { time: number; workMs: number; throttles: number } | undefined;
  /** In cores. It starts at the whole quota, so there is no spin until there is known to be room. */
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
