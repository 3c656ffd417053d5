import { checkNumber, MAX_TIME_MS } from '../core/check';

/**
 * Times closer than this are the same time. A difference of two deadlines is only as exact as the
 * clock's value: this covers years of uptime, and is a hundredth of the shortest period.
 */
export const ROUNDING_MS = 1e-4;

export function checkTime(name: string, value: unknown): number {
  return checkNumber(name, value, 0, MAX_TIME_MS);
}

/** A delta of centuries is cut short, so that dividing it by a period cannot overflow. */
export function checkDelta(deltaMs: unknown): number {
  return Math.min(checkNumber('deltaMs', deltaMs, 0), MAX_TIME_MS);
}

/** Rounds a count of periods down, but up where only rounding keeps it from the next whole one. */
export function wholePeriods(periods: number, periodMs: number): number {
  return Math.max(0, Math.floor(periods + ROUNDING_MS / periodMs));
}
