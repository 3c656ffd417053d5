import { blankFrame, type Frame, type MissCause, missThresholdMs } from './frame';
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

/** Work that ends exactly on a deadline can sum to a hair past it. That is no overrun. */
const ROUNDING_MS = 1e-6;

/** Decides when the next frame is due and which slot it is. It reads no clock and never waits. */
export class FrameSchedule {
  /** The latest release. It is overwritten by the next one: hand out copies. */
  readonly frame: Frame = blankFrame();
  /** Why the latest release was a miss, if it was one. */
  miss: MissCause | undefined;

  readonly #whenLate: LatePolicy;
  readonly #maxCatchUpMs: number;
  #grid: Grid;
  #started = false;
  #count = 0;
  #nextSlot = 1;
  #nextDeadline = 0;
  #lastDeadline = 0;
  #lastTime = 0;

  constructor(rate: ExactRate, whenLate: LatePolicy = 'skip', maxCatchUpMs = 0) {
    this.#grid = new Grid(rate, 0);
    this.#whenLate = whenLate;
    this.#maxCatchUpMs = maxCatchUpMs;
  }

  get rate(): ExactRate {
    return this.#grid.rate;
  }

  get started(): boolean {
    return this.#started;
  }

  get nextDeadline(): number {
    return this.#nextDeadline;
  }

  /** Lays the grid from `now`, or in phase with `origin`. `immediate` puts a slot 0 at `now`. */
  start(now: number, immediate = false, origin?: number): void {
    this.#started = true;
    if (origin === undefined || this.#uncapped) {
      this.restart(now);
    } else {
      const slotsSinceOrigin = new Grid(this.rate, origin).slotAt(now);
      this.#grid = new Grid(this.rate, origin, -slotsSinceOrigin);
      this.#continueAfter(0);
    }
    if (immediate) {
      this.#nextSlot = 0;
      this.#nextDeadline = this.#lastDeadline = this.#lastTime = now;
    }
  }

  /** Makes the next frame due one period from `now`, with no backlog. */
  restart(now: number): void {
    const slot = Math.max(0, this.#nextSlot - 1);
    this.#grid = new Grid(this.rate, now, slot);
    this.#continueAfter(slot);
  }

  /** Goes on at the next slot ahead on the same grid, as though every earlier one was on time. */
  rejoin(now: number): void {
    if (this.#uncapped) this.restart(now);
    else this.#continueAfter(Math.max(this.#nextSlot - 1, this.#grid.slotAt(now)));
  }

  /** Moves the whole grid by `ms`. The move is in no `stepMs`. */
  shift(ms: number): void {
    this.#grid = new Grid(this.rate, this.#grid.anchor + ms, this.#grid.anchorSlot);
    this.#lastDeadline += ms;
    this.#nextDeadline = this.#grid.deadline(this.#nextSlot);
  }

  /** Makes the next frame due a new period after the last deadline, but not before `notBefore`. */
  setRate(rate: ExactRate, notBefore: number): void {
    if (rate.periodMs === this.rate.periodMs) return;
    const slot = this.#nextSlot;
    this.#grid = new Grid(rate, this.#lastDeadline, Math.max(0, slot - 1));
    if (this.#grid.deadline(slot) < notBefore) this.#grid = new Grid(rate, notBefore, slot);
    this.#nextDeadline = this.#grid.deadline(slot);
  }

  /**
   * Applies the late policy to a frame released at `time`, whose wait began at `waitBegan`.
   * `blocked` says that any delay came from other work on the thread rather than from the OS.
   */
  release(time: number, waitBegan: number, blocked: boolean): Readonly<Frame> {
    this.preview(time, waitBegan, blocked);
    this.commit();
    return this.frame;
  }

  /** The first half of `release`. For a punctual frame it can be repeated. */
  preview(time: number, waitBegan: number, blocked: boolean): Readonly<Frame> {
    const frame = this.frame;
    const due = this.#uncapped ? time : this.#nextDeadline;
    let slot = this.#nextSlot;
    let deadline = due;
    let latest = slot;

    this.miss = this.#missCause(time - due, waitBegan - due, blocked);
    if (this.miss && this.#whenLate === 're-anchor') {
      this.#grid = new Grid(this.rate, time, slot);
      deadline = time;
    } else if (!this.#uncapped && this.#grid.deadline(slot + 1) <= time) {
      latest = this.#grid.slotAt(time);
      slot = this.#whenLate === 'catch-up' ? this.#oldestToCatchUp(time, latest) : latest;
      if (slot !== this.#nextSlot) deadline = this.#grid.deadline(slot);
    }

    frame.slot = slot;
    frame.count = this.#count + 1;
    frame.deadline = deadline;
    frame.time = time;
    frame.deltaMs = time - this.#lastTime;
    frame.stepMs = deadline - this.#lastDeadline;
    frame.latenessMs = time - due;
    frame.skipped = slot - this.#nextSlot;
    frame.behind = latest - slot;
    return frame;
  }

  /** The second half of `release`: moves on past the frame that was previewed last. */
  commit(): void {
    const { slot, count, deadline, time } = this.frame;
    this.#count = count;
    this.#lastTime = time;
    this.#lastDeadline = deadline;
    this.#nextSlot = slot + 1;
    this.#nextDeadline = this.#uncapped ? time : this.#grid.deadline(slot + 1);
  }

  get #uncapped(): boolean {
    return this.#grid.rate.periodMs === 0;
  }

  #continueAfter(slot: number): void {
    this.#lastDeadline = this.#lastTime = this.#grid.deadline(slot);
    this.#nextSlot = slot + 1;
    this.#nextDeadline = this.#grid.deadline(slot + 1);
    this.miss = undefined;
  }

  #missCause(releasedLateMs: number, beganLateMs: number, blocked: boolean): MissCause | undefined {
    if (this.#uncapped) return undefined;
    if (beganLateMs > ROUNDING_MS) {
      // A backlog is the fault of whatever stalled the frame that left it.
      return this.frame.behind > 0 && this.miss ? this.miss : 'overrun';
    }
    if (releasedLateMs <= missThresholdMs(this.rate.periodMs)) return undefined;
    return blocked ? 'blocked' : 'wake';
  }

  #oldestToCatchUp(time: number, latest: number): number {
    const horizon = time - this.#maxCatchUpMs;
    if (this.#nextDeadline >= horizon) return this.#nextSlot;
    const slot = this.#grid.slotAt(horizon);
    return Math.min(latest, this.#grid.deadline(slot) < horizon ? slot + 1 : slot);
  }
}
