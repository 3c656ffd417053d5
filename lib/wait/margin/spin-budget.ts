import type { CpuQuota } from '../../platform/backend-types';
import { CHECK_EVERY_MS, QuotaGuard } from './quota-guard';
import { UPDATE_EVERY_MS } from './wake-model';

/** Unspent budget is kept for this long, so that a slow loop still gets its whole margin. */
const SAVING_SPAN_MS = 100;

/**
 * A real-time thread that never sleeps starves all others on its core. So it may spin at most this
 * share of the time, whatever the settings.
 */
const REALTIME_SHARE = 0.5;
/**
 * Each wake of a real-time thread is charged as this much spin, because other threads can make no
 * use of a shorter sleep.
 */
const WAKE_COST_MS = 0.05;
/**
 * A real-time thread that has overspent by this much must yield its core, for twice as long as the
 * debt.
 */
const YIELD_DEBT_MS = 0.5;

/** How much one thread may spin, whichever of its timers a wait is on. */
export class SpinBudget {
  /** The share of wall time that `'auto'` may spin, if the user has chosen one. */
  chosenShare: number | undefined;
  /** The share that was in force at the last charge. */
  share = NaN;
  /** What `'auto'` may still spend. It grows by `share` of the time that passes. */
  savedMs = Infinity;
  /** The longest spin that any wait may have, even one with a fixed `spinMs`. */
  mostMs = Infinity;
  /** No sleep may end before this, because a real-time thread has to leave its core to others. */
  yieldCoreUntil = -Infinity;
  realtime = false;
  /** How often `review` should be called. */
  readonly reviewEveryMs: number;

  private readonly isHidden: (() => boolean) | undefined;
  private readonly guard: QuotaGuard | undefined;
  /** The share that a CPU quota leaves. */
  private quotaShare = 1;
  private chargedAt = -Infinity;
  private spentMs = 0;
  private realtimeSavedMs = Infinity;

  constructor(isHidden: (() => boolean) | undefined, quota?: CpuQuota) {
    this.isHidden = isHidden;
    this.guard = quota && new QuotaGuard(quota);
    this.reviewEveryMs = quota ? CHECK_EVERY_MS : UPDATE_EVERY_MS;
  }

  setShare(share: number | undefined): void {
    this.chosenShare = share;
  }

  setRealtime(on: boolean): void {
    this.realtime = on;
    this.yieldCoreUntil = -Infinity;
  }

  /**
   * Pays for the spin since the last charge. `spunMs` is that of `'auto'` waits, and `fixedMs` that
   * of waits with a fixed `spinMs`. `timerShare` is the default budget for the timer in use, which
   * applies unless the user has chosen one.
   */
  charge(now: number, timerShare: number, spunMs: number, fixedMs: number, woke: boolean): void {
    const elapsedMs = now - this.chargedAt;
    const share = Math.min(this.chosenShare ?? timerShare, this.quotaShare);
    const earnedMs = share > 0 ? this.savedMs + elapsedMs * share : 0;
    this.share = share;
    this.savedMs = Math.min(earnedMs, share * SAVING_SPAN_MS) - spunMs;
    this.spentMs += spunMs;
    this.chargedAt = now;
    const mostMs = this.realtime
      ? this.chargeRealtime(elapsedMs, spunMs + fixedMs, woke)
      : Infinity;
    this.mostMs = this.isHidden?.() ? 0 : mostMs;
  }

  /** Asks the OS how much room a CPU quota leaves. */
  review(now: number): void {
    if (this.guard) this.quotaShare = Math.min(1, this.guard.share(now, this.spentMs));
  }

  /** Charges a real-time thread for its spin and its wake, and returns how long it may spin next. */
  private chargeRealtime(elapsedMs: number, spunMs: number, woke: boolean): number {
    const earnedMs = this.realtimeSavedMs + elapsedMs * REALTIME_SHARE;
    const spentMs = spunMs + (woke ? Math.min(WAKE_COST_MS, elapsedMs) : 0);
    const savedMs = Math.min(earnedMs, SAVING_SPAN_MS * REALTIME_SHARE) - spentMs;
    this.realtimeSavedMs = savedMs;
    this.yieldCoreUntil =
      -savedMs > YIELD_DEBT_MS ? this.chargedAt - savedMs / REALTIME_SHARE : -Infinity;
    return Math.max(0, savedMs);
  }
}
