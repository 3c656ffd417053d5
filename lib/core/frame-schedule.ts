import {
  blankFrame,
  copyFrame,
  type MissCause,
  missThresholdMs,
  type ReleasedFrame,
} from './frame';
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
export const OVERRUN_SLACK_MS = 1e-6;
/** A rate or period that changes by no more than this share is being trimmed, not replaced. */
const TRIM = 0.1 + 1e-9;
export const DEFAULT_CATCH_UP_MS = 250;

/** Decides when the next frame is due and which slot it is. It reads no clock and never waits. */
export class FrameSchedule {
  /** The latest release, safe from what a user does to theirs. The next draft overwrites it. */
  readonly frame = blankFrame();
  /** The interval that was planned before that release: a period, less any growth of the lead. */
  plannedMs = NaN;
  /** Only the schedule assigns these two. */
  started = false;
  nextDeadline = 0;

  private readonly whenLate: LatePolicy;
  private readonly maxCatchUpMs: number | undefined;
  private grid: Grid;
  private wantedLeadMs = 0;
  private count = 0;
  private nextSlot = 1;
  private lastDeadline = 0;
  private lastTime = 0;
  /** Undefined where the grid was laid afresh, so that no frame came before. */
  private lastLeadMs: number | undefined;
  /** Why the last frame was late, if it left others due behind it. */
  private backlogCause: MissCause | null = null;
  /** Of the draft: the most lateness that leaves it as it is, and the deadline after its own. */
  private punctualMs = NaN;
  private deadlineAfter = NaN;

  constructor(rate: ExactRate, whenLate: LatePolicy = 'skip', maxCatchUpMs?: number) {
    this.grid = new Grid(rate, 0);
    this.whenLate = whenLate;
    this.maxCatchUpMs = maxCatchUpMs;
  }

  get rate(): ExactRate {
    return this.grid.rate;
  }

  /** How long before its deadline a frame starts. It is never more than a period. */
  get leadMs(): number {
    return Math.min(this.wantedLeadMs, this.grid.rate.periodMs);
  }

  set leadMs(ms: number) {
    this.wantedLeadMs = ms;
  }

  /** Lays the grid from `now`, or in phase with `origin`. `immediate` puts a slot 0 at `now`. */
  start(now: number, immediate = false, origin?: number): void {
    this.started = true;
    const anchor = immediate ? now + this.leadMs : now;
    this.grid = new Grid(this.rate, origin ?? anchor);
    if (origin === undefined) this.restart(anchor);
    else this.jump(now);
    if (immediate) {
      this.nextSlot = 0;
      this.nextDeadline = this.lastDeadline = this.lastTime = anchor;
    }
  }

  /** Makes the next frame due one period from `now`, with no backlog. */
  restart(now: number): void {
    const slot = Math.max(0, this.nextSlot - 1);
    this.grid = new Grid(this.rate, now, slot);
    this.continueAfter(slot);
  }

  /** Goes on at the next slot ahead on the same grid, as though every earlier one was on time. */
  rejoin(now: number): void {
    if (this.uncapped) this.restart(now);
    else this.continueAfter(Math.max(this.nextSlot - 1, this.grid.slotAt(now + this.leadMs)));
  }

  /** Goes on at the next point of the grid after `now`, wherever that is, with the next slot. */
  jump(now: number): void {
    if (!this.uncapped) {
      const { rate, anchor, anchorSlot } = this.grid;
      const moved = this.grid.slotAt(now + this.leadMs) - Math.max(0, this.nextSlot - 1);
      this.grid = new Grid(rate, anchor, anchorSlot - moved);
    }
    this.rejoin(now);
  }

  /** Moves the whole grid by `ms`. The move is in no `stepMs`. */
  shift(ms: number): void {
    this.grid = new Grid(this.rate, this.grid.anchor + ms, this.grid.anchorSlot);
    this.lastDeadline += ms;
    this.nextDeadline = this.grid.deadline(this.nextSlot);
  }

  /**
   * Makes the next frame due a new period after the last deadline, but not start before `now`.
   * A mere trim of the rate leaves what was already due as it was.
   */
  setRate(rate: ExactRate, now: number): void {
    const ratio = rate.periodMs / this.rate.periodMs;
    if (rate.periodMs === this.rate.periodMs) return;
    const slot = this.nextSlot;
    this.grid = new Grid(rate, this.lastDeadline, Math.max(0, slot - 1));
    const earliest = now + this.leadMs;
    const trimmed = Math.min(ratio, 1 / ratio) >= 1 - TRIM;
    if (trimmed && this.nextDeadline < earliest)
      this.grid = new Grid(rate, this.nextDeadline, slot);
    else if (this.grid.deadline(slot) < earliest) this.grid = new Grid(rate, earliest, slot);
    this.nextDeadline = this.grid.deadline(slot);
  }

  /**
   * The next frame, as it will be if it is punctual. Making it before the spin leaves `release`
   * next to nothing to do between the spin and the user's code.
   */
  draft(): ReleasedFrame {
    const frame = this.frame;
    const { periodMs } = this.grid.rate;
    const leadMs = this.leadMs;
    frame.slot = this.nextSlot;
    frame.count = this.count + 1;
    frame.deadline = this.nextDeadline;
    frame.stepMs = this.nextDeadline - this.lastDeadline;
    frame.skipped = frame.behind = 0;
    frame.miss = null;
    frame.leadMs = leadMs;
    this.plannedMs = periodMs - (leadMs - (this.lastLeadMs ?? leadMs));
    this.punctualMs = periodMs > 0 ? missThresholdMs(periodMs) : -Infinity;
    this.deadlineAfter = this.grid.deadline(this.nextSlot + 1);
    return copyFrame(frame);
  }

  /**
   * Completes the draft for a release at `time`, whose wait began at `waitBegan`, and moves on.
   * `blocked` says that any delay came from other work on the thread rather than from the OS.
   */
  release(time: number, waitBegan: number, blocked: boolean, draft = this.draft()): ReleasedFrame {
    const frame = this.frame;
    const start = frame.deadline - frame.leadMs;
    const lastTime = this.lastTime - (this.lastLeadMs === undefined ? frame.leadMs : 0);
    const overran = waitBegan - start > OVERRUN_SLACK_MS;
    frame.time = draft.time = time;
    frame.deltaMs = draft.deltaMs = time - lastTime;
    frame.latenessMs = draft.latenessMs = time - start;
    const late = overran || time - start > this.punctualMs;
    if (late) this.applyLatePolicy(overran, blocked);

    this.backlogCause = frame.behind > 0 ? frame.miss : null;
    this.count = frame.count;
    this.lastTime = time;
    this.lastLeadMs = frame.leadMs;
    this.lastDeadline = frame.deadline;
    this.nextSlot = frame.slot + 1;
    this.nextDeadline = this.deadlineAfter;
    return late ? copyFrame(frame) : draft;
  }

  private get uncapped(): boolean {
    return this.grid.rate.periodMs === 0;
  }

  private continueAfter(slot: number): void {
    this.lastDeadline = this.lastTime = this.grid.deadline(slot);
    this.nextSlot = slot + 1;
    this.nextDeadline = this.grid.deadline(slot + 1);
    this.lastLeadMs = undefined;
    this.backlogCause = null;
  }

  private applyLatePolicy(overran: boolean, blocked: boolean): void {
    const frame = this.frame;
    // The deadline that a frame would have if it were planned to start now.
    const reached = frame.time + frame.leadMs;
    // A backlog is the fault of whatever stalled the frame that left it.
    frame.miss = overran ? (this.backlogCause ?? 'overrun') : blocked ? 'blocked' : 'wake';

    if (this.uncapped) {
      frame.miss = null;
      frame.latenessMs = 0;
      frame.deadline = frame.time;
    } else if (this.whenLate === 're-anchor') {
      this.grid = new Grid(this.rate, reached, frame.slot);
      frame.deadline = reached;
    } else if (this.deadlineAfter <= reached) {
      const latest = this.grid.slotAt(reached);
      frame.slot = this.whenLate === 'catch-up' ? this.oldestToCatchUp(reached, latest) : latest;
      frame.skipped = frame.slot - this.nextSlot;
      frame.behind = latest - frame.slot;
      if (frame.skipped > 0) frame.deadline = this.grid.deadline(frame.slot);
    }
    frame.stepMs = frame.deadline - this.lastDeadline;
    this.deadlineAfter = this.uncapped ? frame.time : this.grid.deadline(frame.slot + 1);
  }

  private oldestToCatchUp(time: number, latest: number): number {
    const reachMs = this.maxCatchUpMs ?? Math.max(DEFAULT_CATCH_UP_MS, 2 * this.rate.periodMs);
    const horizon = time - reachMs;
    if (this.nextDeadline >= horizon) return this.nextSlot;
    const slot = this.grid.slotAt(horizon);
    return Math.min(latest, this.grid.deadline(slot) < horizon ? slot + 1 : slot);
  }
}
