// A loop's deadlines lie on a *grid* of evenly spaced times, and each point of the grid is a
// numbered *slot*. The *anchor* is the point from which all others are computed. A frame is
// *released* when its wait ends and the user's code is called. With a *lead*, that is planned for
// some time before the deadline, so that the frame's work ends by it.

import { type FrameRecord, MISS_MS, MISS_SHARE, type MissCause } from './frame';
import { Grid } from './grid';
import type { ExactRate } from './rate';

export const LATE_POLICIES = ['skip', 'catch-up', 're-anchor'] as const;

/**
 * What happens to a frame past its deadline. The timelines show releases at 60 fps, with work of
 * 45, 5 and 5 ms.
 *
 * - `'skip'`: it runs now as the latest slot due, and the grid stays.
 *   16.67, 61.67 (1 skipped), 66.67, 83.33
 * - `'catch-up'`: missed slots run back to back, and the grid stays.
 *   16.67, 61.67, 66.67, 71.67
 * - `'re-anchor'`: it runs now and becomes the anchor, so no short frame follows.
 *   16.67, 61.67, 78.33, 95
 */
export type LatePolicy = (typeof LATE_POLICIES)[number];

/**
 * Rounding can put work that ends exactly on a deadline this far past it. That does not count as an
 * overrun.
 */
export const OVERRUN_SLACK_MS = 1e-6;
/**
 * A change of rate or period by no more than this share is a fine adjustment, which keeps the
 * frames that are already due.
 */
const SMALL_CHANGE_SHARE = 0.1 + 1e-9;
export const DEFAULT_CATCH_UP_MS = 250;

/** Decides when the next frame is due and which slot it is. It reads no clock and never waits. */
export class FrameSchedule {
  // Others may read these six fields, but only the schedule assigns them.
  rate: ExactRate;
  started = false;
  nextDeadline = NaN;
  lastDeadline = NaN;
  /**
   * How often the schedule has started afresh, as after a pause. The time since the frame before
   * such a break is in no `stepMs`.
   */
  breaks = 0;
  /** How long before its deadline a frame starts. It is never more than a period. */
  leadMs = 0;

  private readonly grid: Grid;
  private count = 0;
  private nextSlot = 1;
  private lastTime = NaN;
  /** The last frame's lead. It is undefined for the first frame after a break. */
  private lastLeadMs: number | undefined;
  /** Why the last frame was late, if it left others due behind it. */
  private backlogCause: MissCause | null = null;
  #wantedLeadMs = 0;
  readonly #whenLate: LatePolicy;
  readonly #maxCatchUpMs: number | undefined;

  constructor(rate: ExactRate, whenLate: LatePolicy = 'skip', maxCatchUpMs?: number) {
    this.rate = rate;
    this.grid = new Grid(rate, NaN);
    this.#whenLate = whenLate;
    this.#maxCatchUpMs = maxCatchUpMs;
  }

  /**
   * Fills in `frame` as the next frame will be if it is punctual, and changes nothing else. That is
   * done before the spin, so that little is left to do between the spin and the user's code.
   */
  draft(frame: FrameRecord): FrameRecord {
    const { nextSlot, nextDeadline, leadMs, count } = this;
    frame.slot = nextSlot;
    frame.count = count + 1;
    frame.deadline = nextDeadline;
    frame.stepMs = nextDeadline - this.lastDeadline;
    frame.skipped = frame.behind = 0;
    frame.miss = null;
    frame.leadMs = leadMs;
    // An immediate frame lies off the grid of an origin, so the next is less than a period away.
    const intervalMs = nextSlot === 1 && count > 0 ? frame.stepMs : this.rate.periodMs;
    frame.plannedMs = intervalMs - (leadMs - (this.lastLeadMs ?? leadMs));
    return frame;
  }

  /**
   * Completes a draft for a release at `time`, whose wait began at `waitBegan`, and moves on.
   * `blocked` says that any delay came from other work on the thread rather than from the OS.
   * Returns whether the frame is as it was drafted, apart from its time, delta and lateness.
   */
  release(frame: FrameRecord, time: number, waitBegan: number, blocked: boolean): boolean {
    const { leadMs } = frame;
    const { grid } = this;
    const { periodMs, spanMs, frames } = this.rate;
    const start = frame.deadline - leadMs;
    const overran = waitBegan - start > OVERRUN_SLACK_MS;
    const latenessMs = time - start;
    frame.time = time;
    frame.deltaMs = time - (this.lastLeadMs === undefined ? this.lastTime - leadMs : this.lastTime);
    frame.latenessMs = latenessMs;
    const punctual =
      !overran && periodMs > 0 && latenessMs <= MISS_MS && latenessMs <= periodMs * MISS_SHARE;
    if (punctual) this.backlogCause = null;
    else this.#applyLatePolicy(frame, overran, blocked);

    this.count = frame.count;
    this.lastTime = time;
    this.lastLeadMs = leadMs;
    this.lastDeadline = frame.deadline;
    this.nextSlot = frame.slot + 1;
    // This is `grid.deadline(nextSlot)` written out, to save a call in every frame.
    this.nextDeadline = grid.anchor + ((this.nextSlot - grid.anchorSlot) * spanMs) / frames;
    return punctual;
  }

  /** Reads the memory that the next frame will need, to bring it into the cache. */
  touch(): number {
    return this.nextDeadline + this.lastTime + this.grid.anchor;
  }

  setLead(ms: number): void {
    this.#wantedLeadMs = ms;
    this.leadMs = Math.min(ms, this.rate.periodMs);
  }

  /** Lays the grid from `now`, or in phase with `origin`. `immediate` puts a slot 0 at `now`. */
  start(now: number, immediate = false, origin?: number): void {
    this.started = true;
    const anchor = immediate ? now + this.leadMs : now;
    this.grid.lay(origin ?? anchor, 0);
    if (origin === undefined) this.restart(anchor);
    else this.jump(now);
    if (immediate) {
      this.nextSlot = 0;
      this.nextDeadline = this.lastDeadline = this.lastTime = anchor;
    }
  }

  /** Undoes `start`, before any frame has been released. */
  unstart(): void {
    this.started = false;
    this.nextSlot = 1;
  }

  /** Makes the next frame due one period from `now`, with no backlog. */
  restart(now: number): void {
    const slot = Math.max(0, this.nextSlot - 1);
    this.grid.lay(now, slot);
    this.#continueAfter(slot);
  }

  /** Goes on at the next slot ahead on the same grid, as though every earlier one was on time. */
  rejoin(now: number): void {
    if (this.#uncapped) this.restart(now);
    else this.#continueAfter(Math.max(this.nextSlot - 1, this.grid.slotAt(now + this.leadMs)));
  }

  /**
   * For a clock that has jumped, forwards or back: the next frame is due at the first point of the
   * grid after `now`. The slots are renumbered, so that none is skipped or repeated.
   */
  jump(now: number): void {
    if (!this.#uncapped) {
      const slotsJumped = this.grid.slotAt(now + this.leadMs) - Math.max(0, this.nextSlot - 1);
      this.grid.lay(this.grid.anchor, this.grid.anchorSlot - slotsJumped);
    }
    this.rejoin(now);
  }

  /**
   * Moves the schedule on by the time between `from` and `to`, as though that time had never
   * passed.
   */
  leaveOut(from: number, to: number): void {
    // In this order of operations, rounding cannot carry a time before `from` to one after `to`.
    const moved = (time: number): number => to - (from - time);
    this.grid.lay(moved(this.grid.anchor), this.grid.anchorSlot);
    this.lastTime = moved(this.lastTime);
    this.lastDeadline = moved(this.lastDeadline);
    this.nextDeadline = moved(this.nextDeadline);
  }

  /** Moves the whole grid by `ms`. The next frame's `stepMs` does not include the move. */
  shift(ms: number): void {
    this.grid.lay(this.grid.anchor + ms, this.grid.anchorSlot);
    this.lastDeadline += ms;
    this.nextDeadline = this.grid.deadline(this.nextSlot);
  }

  /**
   * Changes the rate. The next frame is due one new period after the last deadline, but is not
   * planned to start before `now`. After a small change, a frame that was already due keeps its
   * deadline.
   */
  setRate(rate: ExactRate, now: number): void {
    const ratio = rate.periodMs / this.rate.periodMs;
    if (rate.periodMs === this.rate.periodMs) return;
    const slot = this.nextSlot;
    this.rate = rate;
    this.setLead(this.#wantedLeadMs);
    this.grid.lay(this.lastDeadline, Math.max(0, slot - 1), rate);
    const earliest = now + this.leadMs;
    const isSmallChange = Math.min(ratio, 1 / ratio) >= 1 - SMALL_CHANGE_SHARE;
    if (isSmallChange && this.nextDeadline < earliest) this.grid.lay(this.nextDeadline, slot);
    else if (this.grid.deadline(slot) < earliest) this.grid.lay(earliest, slot);
    this.nextDeadline = this.grid.deadline(slot);
  }

  get #uncapped(): boolean {
    return this.rate.periodMs === 0;
  }

  #continueAfter(slot: number): void {
    this.breaks += 1;
    this.lastDeadline = this.lastTime = this.grid.deadline(slot);
    this.nextSlot = slot + 1;
    this.nextDeadline = this.grid.deadline(slot + 1);
    this.lastLeadMs = undefined;
    this.backlogCause = null;
  }

  #applyLatePolicy(frame: FrameRecord, overran: boolean, blocked: boolean): void {
    // The deadline that a frame would have if it were planned to start now.
    const reached = frame.time + frame.leadMs;
    // A backlog is the fault of whatever stalled the frame that left it.
    frame.miss = overran ? (this.backlogCause ?? 'overrun') : blocked ? 'blocked' : 'wake';

    if (this.#uncapped) {
      frame.miss = null;
      frame.latenessMs = frame.plannedMs = 0;
    }
    if (this.#uncapped || this.#whenLate === 're-anchor') {
      this.grid.lay(reached, frame.slot);
      frame.deadline = reached;
    } else if (this.grid.deadline(frame.slot + 1) <= reached) {
      const latest = this.grid.slotAt(reached);
      frame.slot = this.#whenLate === 'catch-up' ? this.#oldestToCatchUp(reached, latest) : latest;
      frame.skipped = frame.slot - this.nextSlot;
      frame.behind = latest - frame.slot;
      if (frame.skipped > 0) frame.deadline = this.grid.deadline(frame.slot);
    }
    frame.stepMs = frame.deadline - this.lastDeadline;
    this.backlogCause = frame.behind > 0 ? frame.miss : null;
  }

  #oldestToCatchUp(time: number, latest: number): number {
    const reachMs = this.#maxCatchUpMs ?? Math.max(DEFAULT_CATCH_UP_MS, 2 * this.rate.periodMs);
    const horizon = time - reachMs;
    if (this.nextDeadline >= horizon) return this.nextSlot;
    const slot = this.grid.slotAt(horizon);
    return Math.min(latest, this.grid.deadline(slot) < horizon ? slot + 1 : slot);
  }
}
