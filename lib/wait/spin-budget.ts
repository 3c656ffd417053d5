/** Unspent budget is kept for this long, so that a slow loop still gets its whole margin. */
const SAVINGS_MS = 100;

/** A token bucket that holds a thread's spinning to a share of wall time. */
export class SpinBudget {
  /** A running total. */
  spentMs = 0;
  private savedMs = Infinity;
  private updatedAt = 0;

  constructor(public share: number) {}

  /** How long a spin that ends at `time` may be. It is negative while the budget is in debt. */
  balanceMs(time: number): number {
    const earnedMs = Math.max(0, time - this.updatedAt) * this.share;
    return Math.min(this.savedMs + earnedMs, this.share * SAVINGS_MS);
  }

  spend(ms: number, time: number): void {
    this.savedMs = this.balanceMs(time) - ms;
    this.updatedAt = time;
    this.spentMs += ms;
  }
}
