/** Unspent budget is kept for this long, so that a slow loop still gets its whole margin. */
const SAVINGS_MS = 100;

/** A token bucket that holds a thread's spinning to a share of wall time. */
export class SpinBudget {
  share = 0;
  /** A running total. */
  spentMs = 0;
  #balanceMs = Infinity;
  #updatedAt = -Infinity;

  /** How long a spin that ends at `time` may be. */
  availableMs(time: number): number {
    if (this.share === 0) return 0;
    const earnedMs = Math.max(0, time - this.#updatedAt) * this.share;
    return Math.max(0, Math.min(this.#balanceMs + earnedMs, this.share * SAVINGS_MS));
  }

  spend(ms: number, time: number): void {
    this.#balanceMs = this.availableMs(time) - ms;
    this.#updatedAt = time;
    this.spentMs += ms;
  }
}
