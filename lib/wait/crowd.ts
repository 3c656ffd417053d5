// A wake costs as much CPU as dozens of empty frames. So when a crowd of waits falls due in quick
// succession, we space the wakes out. Each wake then serves all the waits that fell due since the
// last one, without spinning.

/**
 * The size of the crowd is the number of waits that were served in about this long. Waits that are
 * only queued do not count.
 */
const MEMORY_MS = 20;
/** Wakes are shared from this size on, which is about 40 loops at 60 Hz. */
const LEAST_CROWD = 50;
/** The spacing grows with the square root of the crowd's size. It starts at about 0.3 ms. */
const SPACING_FACTOR = 0.2;
/**
 * A frame that waits this long, and then for a late timer, is still not late enough to be a miss.
 */
const LONGEST_SPACING_MS = 0.75;
/**
 * A wait shorter than this gets a wake of its own, because the spacing could make it miss its slot.
 */
export const SHORT_WAIT_MS = 4 * LONGEST_SPACING_MS;
/**
 * Turns that are further apart than this, and serve one wait each, can never add up to a crowd. So
 * they are not counted.
 */
export const SPARSE_MS = 2;

/** Counts the waits that a thread serves, and says how far apart its wakes should be. */
export class Crowd {
  /** The least time between one turn and the next. It is 0 while there is no crowd. */
  spacingMs = 0;
  private size = 0;
  private lastTurnEnded = -Infinity;

  /** Counts a turn. `served` is the number of its waits that could have shared a wake. */
  afterTurn(now: number, served: number): void {
    this.size = (this.size * MEMORY_MS) / (MEMORY_MS + now - this.lastTurnEnded) + served;
    this.lastTurnEnded = now;
    const spacingMs = Math.min(
      LONGEST_SPACING_MS,
      SPACING_FACTOR * Math.sqrt(this.size / MEMORY_MS),
    );
    this.spacingMs = this.size < LEAST_CROWD ? 0 : spacingMs;
  }

  /**
   * When to wake for a wait that is `due`. `ownTime` is when it would be woken if there were no
   * crowd.
   */
  wakeTime(due: number, ownTime: number): number {
    const { spacingMs, lastTurnEnded } = this;
    const isTooSoon = due > lastTurnEnded && ownTime < lastTurnEnded + 2 * spacingMs;
    return isTooSoon ? Math.max(due, lastTurnEnded + spacingMs) : ownTime;
  }
}
