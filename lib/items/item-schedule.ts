// When each item is due, and what becomes of a late one. It reads no clock.

import { checkChoice, checkNumber, checkOrigin, MAX_TIME_MS } from '../checks/check';
import { type Span, type SpanOf, spansFrom, type TimeOptions } from './item-times';
import { LateRun } from './late-run';
import { Playhead } from './playhead';

export type ScheduleOptions<T> = TimeOptions<T> & {
  /** A time on the clock. By default, such that the first item is due as it arrives. */
  origin?: number | undefined;
  /** Yields each item this long before it is due, which fills a receiver's buffer. The default is 0. */
  leadMs?: number | undefined;
  /** For an item later than `maxCatchUpMs`: `'catch-up'` moves the schedule, `'skip'` drops it. */
  whenLate?: 'catch-up' | 'skip' | undefined;
  /**
   * An item up to this late goes at once, and the schedule stays. The default is 250, or 0 with a
   * lead and `'catch-up'`.
   */
  maxCatchUpMs?: number | undefined;
};

/** No real wait ends exactly on time. Without this, `maxCatchUpMs: 0` would find every item late. */
const ON_TIME_MS = 1;

export class ItemSchedule<T> {
  readonly leadMs: number;
  readonly playhead = new Playhead();
  /** Whether the item that was placed last has the same time as the one before it. */
  inChord = false;
  readonly #spanOf: SpanOf<T>;
  readonly #skips: boolean;
  readonly #maxLateMs: number;
  /** Only under `'skip'` with no origin, where the schedule rests on nothing but the first arrival. */
  readonly #lateRun: LateRun | undefined;
  /** An item's time and the clock's time at which it is due. Every other follows from these. */
  #anchor: { time: number; due: number } | undefined;
  #index = 0;
  #firstTime = 0;
  #span: Span = { start: Number.NaN, end: Number.NaN, afterBreak: false };
  #due = 0;

  constructor(options: ScheduleOptions<T>) {
    const { origin, leadMs = 0, whenLate = 'catch-up' } = options;
    this.#spanOf = spansFrom(options);
    this.leadMs = checkNumber('leadMs', leadMs, 0, MAX_TIME_MS);
    this.#skips = checkChoice('whenLate', whenLate, ['catch-up', 'skip']) === 'skip';
    // An item that is late despite a lead was missed by the listener, so there is no debt to repay.
    const { maxCatchUpMs = leadMs > 0 && !this.#skips ? 0 : 250 } = options;
    this.#maxLateMs = Math.max(checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity), ON_TIME_MS);
    if (origin !== undefined) this.#anchor = { time: 0, due: checkOrigin(origin) };
    else if (this.#skips) this.#lateRun = new LateRun();
  }

  /** Takes the next item, which arrived at `now`, and returns when to yield it. */
  place(item: T, now: number): number {
    const span = this.#spanOf(item, this.#index);
    if (this.#index++ === 0) this.#firstTime = span.start;
    this.inChord = span.start === this.#span.start;
    this.#span = span;
    this.#anchor ??= { time: span.start, due: now };
    this.#due = this.#anchor.due + (span.start - this.#anchor.time);
    if (span.afterBreak && this.#due < now) this.#moveTo(now);
    if (now - this.#due > this.#maxLateMs) this.#lateRun?.add(now, now - this.#due);
    else this.#lateRun?.end();
    return this.#due - this.leadMs;
  }

  /** Whether the item that was placed last still goes out, at `now`. */
  admit(now: number): boolean {
    const { start, end } = this.#span;
    if (now - this.#due > this.#maxLateMs) {
      if (this.#skips && !this.#lateRun?.sourceSlipped) return false;
      this.#moveTo(now);
    }
    this.#lateRun?.end();
    this.playhead.add(start - this.#firstTime, end - this.#firstTime, this.#due, now);
    return true;
  }

  /** Moves the schedule, so that the item that was placed last is `due` then. */
  #moveTo(due: number): void {
    this.#anchor = { time: this.#span.start, due };
    this.#due = due;
  }
}
