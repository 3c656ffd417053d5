// A wake costs as much CPU as dozens of frames. So when waits fall due thick and fast, wakes keep a
// gap between them, and each serves all that fell due meanwhile, without spinning.

/** The crowd is the number of waits served in about this long. Those merely queued count for nothing. */
const MEMORY_MS = 20;
/** From this crowd on, wakes are shared. It is about 40 loops at 60 Hz. */
const LEAST_CROWD = 50;
/** The gap grows with the square root of the crowd, from 0.3 ms. */
const GAP_FACTOR = 0.2;
/** With a late wake on top, this still stays under the lateness that makes a miss. */
const LONGEST_GAP_MS = 0.75;
/** A gap could make a shorter wait miss its slot, so such a wait gets a wake of its own. */
export const SHORT_WAIT_MS = 4 * LONGEST_GAP_MS;
/** Turns that are further apart than this, and serve one wait each, are too few to need counting. */
export const SPARSE_MS = 2;

/** Counts the waits that a thread serves, and says how far apart its wakes should be. */
export class Crowd {
  /** The least time between one turn and the next. It is 0 while there is no crowd. */
  gapMs = 0;
  private size = 0;
  private lastTurnEnded = -Infinity;

  /** `served` counts the turn's waits that could share a wake. */
  afterTurn(now: number, served: number): void {
    this.size = (this.size * MEMORY_MS) / (MEMORY_MS + now - this.lastTurnEnded) + served;
    this.lastTurnEnded = now;
    const gapMs = Math.min(LONGEST_GAP_MS, GAP_FACTOR * Math.sqrt(this.size / MEMORY_MS));
    this.gapMs = this.size < LEAST_CROWD ? 0 : gapMs;
  }

  /** When to wake for a wait that is `due`, and that alone would wake at `ownTime`. */
  wakeTime(due: number, ownTime: number): number {
    const { gapMs, lastTurnEnded } = this;
    const isTooSoon = due > lastTurnEnded && ownTime < lastTurnEnded + 2 * gapMs;
    return isTooSoon ? Math.max(due, lastTurnEnded + gapMs) : ownTime;
  }
}
