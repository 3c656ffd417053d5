import type { Wait } from './timeline';

/** From this many waits a millisecond, wakes are shared. It is about 40 loops at 60 Hz. */
const CROWD_PER_MS = 2.5;
/** The gap grows with the square root of the crowd, from 0.3 ms. */
const GAP_FACTOR = 0.2;
/** With a late wake on top, this still stays under the lateness that makes a miss. */
const LONGEST_GAP_MS = 0.75;
const SHORT_WAIT_MS = 4 * LONGEST_GAP_MS;
/** How long it takes to notice that a crowd has come or gone. */
const MEMORY_MS = 20;

/** A gap could make a short wait miss its slot, and a spin of the user's choosing is a promise. */
export function mayShare({ aheadMs, spinMs }: Wait): boolean {
  return (aheadMs <= 0 || aheadMs >= SHORT_WAIT_MS) && (spinMs === 'auto' || spinMs === 0);
}

/**
 * A wake costs as much CPU as dozens of frames. So when waits fall due thick and fast, wakes keep a
 * gap between them, and each serves all that fell due meanwhile, without spinning. It goes by the
 * waits that were served lately, so those that are merely queued count for nothing.
 */
export class WakeSharing {
  /** 0 while there is no crowd. */
  gapMs = 0;
  lastTurnEnded = -Infinity;
  private recentWaits = 0;

  turnEnded(now: number, sharers: number): void {
    const kept = MEMORY_MS / (MEMORY_MS + now - this.lastTurnEnded);
    this.lastTurnEnded = now;
    this.recentWaits = this.recentWaits * kept + sharers;
    const perMs = this.recentWaits / MEMORY_MS;
    this.gapMs = perMs < CROWD_PER_MS ? 0 : Math.min(LONGEST_GAP_MS, GAP_FACTOR * Math.sqrt(perMs));
  }

  /** When to wake for a wait that may share, if the thread was last at work at `since`. */
  wakeTime(deadline: number, marginMs: number, since: number): number {
    const { gapMs } = this;
    const ownTime = deadline - marginMs;
    const held = gapMs > 0 && deadline > since && ownTime < since + 2 * gapMs;
    return held ? Math.max(deadline, since + gapMs) : ownTime;
  }
}
