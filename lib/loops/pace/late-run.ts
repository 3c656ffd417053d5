/** How long a source must deliver nothing but late items before the schedule moves to it. */
const PATIENCE_MS = 1000;
/** If items become this much less late, they are a backlog that will clear by itself. */
const CATCHING_UP_MS = 100;

/**
 * Watches a run of items that all arrived too late. It tells a source that has fallen behind for
 * good (has "slipped") from one that is delivering a backlog.
 */
export class LateRun {
  #first: { arrival: number; lateMs: number } | undefined;
  #lastArrival = 0;
  #longestGapMs = 0;

  /**
   * The longest gap between items is not counted, since it may have been a stall of this thread.
   */
  get sourceSlipped(): boolean {
    if (!this.#first) return false;
    return this.#lastArrival - this.#first.arrival - this.#longestGapMs >= PATIENCE_MS;
  }

  add(arrival: number, lateMs: number): void {
    if (!this.#first || lateMs < this.#first.lateMs - CATCHING_UP_MS) {
      this.#first = { arrival, lateMs };
      this.#longestGapMs = 0;
    } else {
      this.#longestGapMs = Math.max(this.#longestGapMs, arrival - this.#lastArrival);
    }
    this.#lastArrival = arrival;
  }

  end(): void {
    this.#first = undefined;
  }
}
