import type { CpuQuota } from '../../platform/backend-types';
import { CHECK_EVERY_MS, QuotaGuard } from './quota-guard';
import { UPDATE_EVERY_MS } from './wake-model';

/** Unspent budget is kept for this long, so that a slow loop still gets its whole margin. */
const SAVINGS_MS = 100;

/** A real-time thread that never sleeps starves its core, so no setting takes it past this. */
const REALTIME_SHARE = 0.5;
/** What a wake takes from a real-time thread's neighbours: they can use no shorter sleep. */
const WAKE_COST_MS = 0.05;
/** The debt at which a real-time thread rests. Paying it off takes twice as long. */
const REST_DEBT_MS = 0.5;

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
  restUntil = -Infinity;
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
    this.restUntil = -Infinity;
  }

  /**
   * Pays for the spin since the last charge: that of `'auto'` waits, and that which was asked for by
   * number. `timerShare` is the share that the timer in use needs, unless the user has chosen one.
   */
  charge(now: number, timerShare: number, spunMs: number, fixedMs: number, woke: boolean): void {
    const elapsedMs = now - this.chargedAt;
    const share = Math.min(this.chosenShare ?? timerShare, this.quotaShare);
    const earnedMs = share > 0 ? this.savedMs + elapsedMs * share : 0;
    this.share = share;
    this.savedMs = Math.min(earnedMs, share * SAVINGS_MS) - spunMs;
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
    const savedMs = Math.min(earnedMs, SAVINGS_MS * REALTIME_SHARE) - spentMs;
    this.realtimeSavedMs = savedMs;
    this.restUntil =
      -savedMs > REST_DEBT_MS ? this.chargedAt - savedMs / REALTIME_SHARE : -Infinity;
    return Math.max(0, savedMs);
  }
}
