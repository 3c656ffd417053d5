import type { Backend } from './backend';
import { CHECK_EVERY_MS, type CpuQuota, QuotaGuard } from './quota-guard';
import { UPDATE_EVERY_MS } from './wake-model';

/** Unspent budget is kept for this long, so that a slow loop still gets its whole margin. */
export const SAVINGS_MS = 100;

/** A real-time thread that never sleeps starves its core, so no setting takes it past this. */
const REALTIME_SHARE = 0.5;
/** What a wake takes from a real-time thread's neighbours: they can use no shorter sleep. */
const WAKE_COST_MS = 0.05;
/** The debt at which a real-time thread rests. Paying it off takes twice as long. */
const REST_DEBT_MS = 0.5;

/** Asking the OS costs about as much as a frame does, so at least this many sleeps lie between. */
const SLEEPS_PER_CHECK = 16;
/** The mean wait for a core, per sleep, that marks a busy machine. */
const BUSY_WAIT_MS = 0.06;
/** Even a busy machine often spares a thread for one check. It is idle after this many in a row. */
const CALM_CHECKS = 5;

/** What limits the spinning of one thread, whichever of its timers a wait is on. */
export class SpinLimits {
  /** The share of wall time that `'auto'` may spin, if the user has chosen one. */
  share: number | undefined;
  /** The share that a CPU quota leaves. */
  quotaShare = 1;
  /** A token bucket for `'auto'`, which each `Margin` fills and spends, and its running total. */
  savedMs = Infinity;
  savedAt = -Infinity;
  spentMs = 0;

  realtime = false;
  /** While `realtime`: the time before which the thread must rest. */
  restUntil = -Infinity;
  readonly isHidden: (() => boolean) | undefined;

  /** Whether the thread has had to wait for a core of late. */
  busy = false;
  /** Set by a wake so late that it may have waited for one. Without such, the OS is not asked. */
  suspectsBusy = false;

  /** How often a `Margin` calls `review`. */
  readonly reviewEveryMs: number;

  private readonly guard: QuotaGuard | undefined;
  private readonly coreWaitMs: (() => number) | undefined;
  private realtimeSavedMs = Infinity;
  private realtimeSavedAt = -Infinity;
  private waitedMs = 0;
  private calmChecks = CALM_CHECKS;
  private sleeps = 0;

  constructor({ isHidden, coreWaitMs }: Backend, quota?: CpuQuota) {
    this.isHidden = isHidden;
    this.coreWaitMs = coreWaitMs;
    this.guard = quota && new QuotaGuard(quota);
    this.reviewEveryMs = quota ? CHECK_EVERY_MS : UPDATE_EVERY_MS;
  }

  /** Asks the OS what it has to, after `sleeps` more sleeps. */
  review(now: number, sleeps: number): void {
    if (this.guard) this.quotaShare = Math.min(1, this.guard.share(now, this.spentMs));
    this.sleeps += sleeps;
    if (!this.coreWaitMs || !this.suspectsBusy || this.sleeps < SLEEPS_PER_CHECK) return;
    const waitedMs = this.coreWaitMs();
    const waited = waitedMs - this.waitedMs > this.sleeps * BUSY_WAIT_MS;
    this.calmChecks = waited ? 0 : this.calmChecks + 1;
    this.busy = this.suspectsBusy = this.calmChecks < CALM_CHECKS;
    this.waitedMs = waitedMs;
    this.sleeps = 0;
  }

  /** Charges a real-time thread for its spin and its wake, and returns how long it may spin next. */
  chargeRealtime(now: number, spunMs: number, woke: boolean): number {
    const elapsedMs = now - this.realtimeSavedAt;
    const earnedMs = this.realtimeSavedMs + elapsedMs * REALTIME_SHARE;
    const spentMs = spunMs + (woke ? Math.min(WAKE_COST_MS, elapsedMs) : 0);
    const savedMs = Math.min(earnedMs, SAVINGS_MS * REALTIME_SHARE) - spentMs;
    this.realtimeSavedMs = savedMs;
    this.realtimeSavedAt = now;
    this.restUntil = -savedMs > REST_DEBT_MS ? now - savedMs / REALTIME_SHARE : -Infinity;
    return Math.max(0, savedMs);
  }
}
