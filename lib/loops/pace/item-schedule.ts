// Decides when each item of a `pace()` loop is due, and what happens to a late one. It reads no
// clock. Each item is first given a due time by `place`, and after the wait, `admit` says whether
// it still goes out.
//
// With a lead, items are yielded early to a "receiver", such as a listener's audio buffer, which
// plays each one when it is due.

import { checkChoice, checkNumber, checkOrigin, MAX_TIME_MS } from '../../base/check';
import { type Span, type SpanOf, spansFrom, type TimeOptions } from './item-times';
import { LateRun } from './late-run';
import { Playhead } from './playhead';

export type ScheduleOptions<T> = TimeOptions<T> & {
  /**
   * The clock's time at which the items' own time is 0. Without it, the first item is due as soon
   * as it arrives, and the others follow from that.
   */
  origin?: number | undefined;
  /**
   * Yields each item this long before it is due, which fills a receiver's buffer. The default is 0.
   */
  leadMs?: number | undefined;
  /**
   * What happens to an item that is later than `maxCatchUpMs`. With `'catch-up'`, the default, it
   * goes at once and all later items are delayed to match. With `'skip'` it is dropped.
   */
  whenLate?: 'catch-up' | 'skip' | undefined;
  /**
   * An item that is up to this late goes at once, and later items keep their times. The default is
   * 250. Under `'catch-up'`, it is `Infinity` if there is an `origin`, or else 0 if there is a
   * lead.
   */
  maxCatchUpMs?: number | undefined;
};

/**
 * No real wait ends exactly on time. Without this, `maxCatchUpMs: 0` would find every item late.
 */
const ON_TIME_MS = 1;

function defaultCatchUpMs(skips: boolean, hasOrigin: boolean, leadMs: number): number {
  if (skips) return 250;
  // An origin ties the items to the clock's time. A schedule that moved would stay off it for good.
  if (hasOrigin) return Infinity;
  // If an item is late despite a lead, the listener has already heard the gap. Hurrying the items
  // after it would only overfill the buffer.
  return leadMs > 0 ? 0 : 250;
}

export class ItemSchedule<T> {
  /** Whether the receiver still has something to play when the last item has been yielded. */
  readonly playsOut: boolean;
  /**
   * Whether the items fill a receiver's buffer, which goes on draining while the clock is paused.
   */
  readonly followsBuffer: boolean;
  readonly playhead = new Playhead();
  /** Whether the item that was placed last has the same time as the one before it. */
  inChord = false;
  readonly #leadMs: number;
  readonly #spanOf: SpanOf<T>;
  readonly #skips: boolean;
  readonly #maxLateMs: number;
  /**
   * A live source can fall behind for good, and `'skip'` would then drop everything. This notices
   * that, so that the schedule can move to the source. A schedule with an `origin` never moves so.
   */
  readonly #lateRun: LateRun | undefined;
  /**
   * One item's own time, and when it is due on the clock. All other items are due relative to it.
   */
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

  /**
   * Brings the schedule forward after a pause of the clock. The receiver played on meanwhile, for
   * `ms` or until its buffer was empty, so that much has to be sent again as lead.
   */
  drain(ms: number, now: number): void {
    const { endsAt } = this.playhead;
    // With `timeOf`, items have no length. If the next item is due within the lead, we take the
    // last one to last until then. A longer gap is a silence.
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
