import { checkNumber, MAX_TIME_MS } from '../base/check';

/**
 * Times closer than this are the same time. A difference of two deadlines is only as exact as the
 * clock's value: this covers years of uptime, and is a hundredth of the shortest period.
 */
export const ROUNDING_MS = 1e-4;

/** `ROUNDING_MS`, or more for a time as large as `Date.now()`, which a double holds less exactly. */
export function roundingAt(time: number): number {
  return Math.max(ROUNDING_MS, 4 * Number.EPSILON * Math.abs(time));
}

/** Real timestamps come out of order. Only a longer step back than this is a jump of the clock. */
export const MAX_STEP_BACK_MS = 100;

/**
 * Checks the time between two frames. A negative one counts as 0, because a page's first timestamp
 * can lie any time before the code that asked for it. One of centuries is cut short, so that
 * dividing it by a period cannot overflow.
 */
export function checkDelta(deltaMs: unknown): number {
  return Math.max(0, Math.min(checkNumber('deltaMs', deltaMs), MAX_TIME_MS));
}

/**
 * The step for a frame that took `deltaMs`, corrected by `carryMs`. That is how far earlier steps
 * fell short of their deltas, and is negative if they ran ahead. The step is at least half the
 * delta, so that a frame which took time always moves the game on.
 */
export function settlingStepMs(deltaMs: number, carryMs: number): number {
  return Math.max(deltaMs / 2, deltaMs + carryMs);
}

/**
 * Rounds a count of periods down, unless only a rounding error keeps it below the next whole
 * number.
 */
export function wholePeriods(periods: number, periodMs: number): number {
  return Math.max(0, Math.floor(periods + ROUNDING_MS / periodMs));
}
