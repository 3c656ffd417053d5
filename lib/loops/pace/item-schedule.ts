// When each item is due, and what becomes of a late one. It reads no clock.

import { checkChoice, checkNumber, checkOrigin, MAX_TIME_MS } from '../../base/check';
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
   * An item up to this late goes at once, and the schedule stays. The default is 250. Under
   * `'catch-up'` it is `Infinity` with an `origin`, and otherwise 0 with a lead.
   */
  maxCatchUpMs?: number | undefined;
};

/** No real wait ends exactly on time. Without this, `maxCatchUpMs: 0` would find every item late. */
const ON_TIME_MS = 1;

function defaultCatchUpMs(skips: boolean, hasOrigin: boolean, leadMs: number): number {
  if (skips) return 250;
  // An origin ties the items to the clock's time, and a schedule that moved would never return.
  if (hasOrigin) return Infinity;
  // An item that is late despite a lead was missed by the listener, so there is no debt to repay.
  return leadMs > 0 ? 0 : 250;
}

export class ItemSchedule<T> {
  /** Whether the receiver still has something to play when the last item has been yielded. */
  readonly playsOut: boolean;
  /** Whether the schedule is that of a receiver's buffer, which drains while the clock is paused. */
  readonly followsBuffer: boolean;
  readonly playhead = new Playhead();
  /** Whether the item that was placed last has the same time as the one before it. */
  inChord = false;
  readonly #leadMs: number;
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
    this.#leadMs = checkNumber('leadMs', leadMs, 0, MAX_TIME_MS);
    this.#skips = checkChoice('whenLate', whenLate, ['catch-up', 'skip']) === 'skip';
    this.playsOut = leadMs > 0 || options.durationOf !== undefined;
    this.followsBuffer = leadMs > 0 && origin === undefined;
    const { maxCatchUpMs = defaultCatchUpMs(this.#skips, origin !== undefined, leadMs) } = options;
    this.#maxLateMs = Math.max(checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity), ON_TIME_MS);
    if (origin !== undefined) this.#anchor = { time: 0, due: checkOrigin(origin) };
    else if (this.#skips) this.#lateRun = new LateRun();
  }

  /** When to yield the item that was placed last. */
  get yieldAt(): number {
    return this.#due - this.#leadMs;
  }

  /** Takes the next item, which arrived at `now`. */
  place(item: T, now: number): void {
    const span = this.#spanOf(item, this.#index);
    if (this.#index++ === 0) this.#firstTime = span.start;
    this.inChord = span.start === this.#span.start;
    this.#span = span;
    this.#anchor ??= { time: span.start, due: now };
    this.#due = this.#anchor.due + (span.start - this.#anchor.time);
    if (span.afterBreak && this.#due < now) this.#moveTo(now);
    if (now - this.#due > this.#maxLateMs) this.#lateRun?.add(now, now - this.#due);
    else this.#lateRun?.end();
  }

  /** The receiver played on for `ms` while the clock was paused, or until its buffer was empty. */
  drain(ms: number, now: number): void {
    const { endsAt } = this.playhead;
    // With `timeOf`, a short step to the next item is the last one's length, and a long one a rest.
    const emptyAt = this.#due - endsAt <= this.#leadMs ? Math.max(this.#due, endsAt) : endsAt;
    const playedMs = Math.min(ms, emptyAt - now);
    if (playedMs <= 0) return;
    this.playhead.advance(playedMs);
    this.#moveTo(this.#due - playedMs);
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
