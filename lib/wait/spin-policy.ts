import type { SpinMs } from '../core/clock';
import type { MarginEstimator } from './margin';
import { type CpuQuota, QuotaGuard } from './quota-guard';
import { SpinBudget } from './spin-budget';

const DEFAULT_SHARE = 0.1;
/** A real-time thread that never sleeps starves its core, so no setting takes it past this. */
const REALTIME_SHARE = 0.5;

/** A decoy is CPU spent on precision, so it goes only with a spin that the library chose. */
export function allowsDecoy(spinMs: SpinMs, wakeTime: number, deadline: number): boolean {
  return spinMs === 'auto' && wakeTime < deadline;
}

/** Decides how much of each wait on one thread is spun. */
export class SpinPolicy {
  /** The share of wall time that `'auto'` may spin, before the limits below. */
  share: number;
  realtime = false;
  readonly #budget = new SpinBudget();
  readonly #guard: QuotaGuard | undefined;

  constructor(resolutionMs: number, quota?: CpuQuota) {
    // A 1 ms tick gets a quarter. At 15.6 ms, only spinning can hold a rate above 64 fps.
    this.share = Math.min(1, Math.max(DEFAULT_SHARE, resolutionMs / 4));
    this.#guard = quota && new QuotaGuard(quota);
  }

  marginMs(spinMs: SpinMs, learned: MarginEstimator, deadline: number, now: number): number {
    const wantedMs = spinMs === 'auto' ? learned.marginMs : spinMs;
    if (!this.#isBudgeted(spinMs)) return wantedMs;
    this.#budget.share = Math.min(
      spinMs === 'auto' ? this.share : 1,
      this.realtime ? REALTIME_SHARE : 1,
      this.#guard?.share(now, this.#budget.spentMs) ?? 1,
    );
    return Math.min(wantedMs, this.#budget.availableMs(deadline));
  }

  /** Call this before the spin, to keep it off the path from the spin's end to the frame. */
  charge(spinMs: SpinMs, from: number, to: number): void {
    if (this.#isBudgeted(spinMs)) this.#budget.spend(to - from, to);
  }

  #isBudgeted(spinMs: SpinMs): boolean {
    return spinMs === 'auto' || (this.realtime && spinMs > 0);
  }
}
