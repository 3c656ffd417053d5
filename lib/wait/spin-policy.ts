import type { SpinMs } from '../core/clock';
import type { Backend } from './backend';
import { Decoys } from './decoys';
import { type CpuQuota, QuotaGuard } from './quota-guard';
import { SpinBudget } from './spin-budget';
import type { WakeModel } from './wake-model';

const DEFAULT_SHARE = 0.1;
/** A real-time thread that never sleeps starves its core, so no setting takes it past this. */
const REALTIME_SHARE = 0.5;
/** What a wake takes from a real-time thread's neighbours: they can use no shorter sleep. */
const WAKE_COST_MS = 0.05;
/** The debt at which a real-time thread rests. Paying it off takes twice as long. */
const REST_DEBT_MS = 0.5;

/** Decides how much of each wait on one thread is spun. */
export class SpinPolicy {
  /** The share of wall time that `'auto'` may spin, if the user has chosen one. */
  share: number | undefined;
  realtime = false;
  private readonly autoBudget = new SpinBudget(DEFAULT_SHARE);
  private readonly realtimeBudget = new SpinBudget(REALTIME_SHARE);
  private readonly guard: QuotaGuard | undefined;
  private readonly isHidden: (() => boolean) | undefined;
  private readonly decoys: Decoys;
  private lastWait = -Infinity;

  constructor({ isHidden, coreWaitMs }: Backend, quota?: CpuQuota) {
    this.decoys = new Decoys(coreWaitMs);
    this.isHidden = isHidden;
    this.guard = quota && new QuotaGuard(quota);
  }

  /** Fits the budget to the timer of `model`, and to the quota. Call it as a sleep is planned. */
  update(model: WakeModel, now: number): void {
    // A 1 ms tick gets a quarter. At 15.6 ms, only spinning can hold a rate above 64 fps.
    const share = this.share ?? Math.min(1, Math.max(DEFAULT_SHARE, model.tickMs / 4));
    this.autoBudget.share = Math.min(share, this.guard?.share(now, this.autoBudget.spentMs) ?? 1);
  }

  /** How long before `deadline` a wait on the timer of `model` should stop sleeping. */
  marginMs(spinMs: SpinMs, model: WakeModel, deadline: number): number {
    if (this.isHidden?.()) return 0;
    let marginMs = spinMs;
    if (marginMs === 'auto')
      marginMs = Math.min(model.marginMs, this.autoBudget.balanceMs(deadline));
    if (this.realtime) marginMs = Math.min(marginMs, this.realtimeBudget.balanceMs(deadline));
    return Math.max(0, marginMs);
  }

  /** When a sleep should first wake for a decoy. That costs CPU, as a spin does, so it may be off. */
  decoyTime(spinMs: SpinMs | undefined, now: number, until: number): number | undefined {
    return spinMs === 'auto' && this.autoBudget.share > 0
      ? this.decoys.plan(now, until)
      : undefined;
  }

  /** Call this before the spin, to keep it off the path from the spin's end to the frame. */
  charge(spinMs: SpinMs, ms: number, until: number): void {
    if (spinMs === 'auto') this.autoBudget.spend(ms, until);
    if (this.realtime) this.realtimeBudget.spend(ms, until);
  }

  /** Counts a wait that begins at `now`, and returns the time before which the thread must rest. */
  restUntil(now: number): number {
    if (!this.realtime) return -Infinity;
    this.realtimeBudget.spend(Math.min(WAKE_COST_MS, now - this.lastWait), now);
    this.lastWait = now;
    const debtMs = -this.realtimeBudget.balanceMs(now);
    return debtMs > REST_DEBT_MS ? now + debtMs / REALTIME_SHARE : -Infinity;
  }
}
