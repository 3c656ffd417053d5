import { checkInteger, checkNumber, checkOptions, checkTime } from '../base/check';
import { blankRecord } from '../schedule/frame';
import { Grid } from '../schedule/grid';
import { parseFiniteRate, type Rate } from '../schedule/rate';
import { MAX_STEP_BACK_MS, ROUNDING_MS, wholePeriods } from '../schedule/time';
import { checkWindow, FrameLog } from '../stats/frame-log';
import type { Stats } from '../stats/stats';
import type { Summary } from '../stats/summary';
import { LONGEST_WAIT_MS, RecoveryWait } from './recovery-wait';

export interface DisplayPacerOptions {
  /** The display's refreshes per second. The default is 60. */
  refreshRate?: Rate | undefined;
  /** The most refreshes that a frame is scheduled to stay on screen. The default is 4. */
  maxInterval?: number | undefined;
  /** How many late frames within 2 s, or `recoverAfterMs`, raise `interval`. The default is 1. */
  slowAfter?: number | undefined;
  /**
   * How long frames must have had time to spare before `interval` drops. By default that is 200 ms
   * times `slowAfter`, and grows to 2000 while recoveries fail.
   */
  recoverAfterMs?: number | undefined;
  /**
   * `interval` drops only if frames would still finish this long before their vblank. The default
   * is 2.
   */
  marginMs?: number | undefined;
  /** Frames kept for percentiles. The default is 4096. */
  statsWindow?: number | undefined;
}

export interface ScheduledFrame {
  /** Give it back to `presented()`, with the display's feedback. */
  id: number;
  /** The vblank at which to show the frame. */
  presentAt: number;
  /** The time since the frame before, in whole refreshes. Advance the animation by this many ms. */
  stepMs: number;
}

export interface PresentFeedback {
  id: number;
  /** When the frame was shown. */
  at: number;
  /** When its rendering finished. */
  readyAt: number;
}

/** Covers the frames that had feedback. Frame times are those on the screen. */
export interface DisplayStats
  extends Pick<
    Stats,
    'frames' | 'fps' | 'low1Fps' | 'lowPoint1Fps' | 'frameTimeMs' | 'latenessMs'
  > {
  /** Frames shown over half a refresh after their `presentAt`. */
  late: number;
  /** How far each frame's `stepMs` was from the time that really passed on the screen. */
  animationErrorMs: Summary | null;
}

interface Sent extends ScheduledFrame {
  slot: number;
  /** The interval in force when it was scheduled. */
  interval: number;
  /** NaN until feedback comes. */
  shownAt: number;
}

/** Feedback for a frame older than this many is ignored. */
const REMEMBERED = 256;
/** Feedback moves the estimated vblanks by at most this share of the time that has passed. */
const MAX_SLEW = 0.03;
const MAX_SLOW_AFTER = 1000;
const KEYS = [
  'refreshRate',
  'maxInterval',
  'slowAfter',
  'recoverAfterMs',
  'marginMs',
  'statsWindow',
] as const;

/**
 * Decides at which vblank each frame is to be shown, so that the step by which it is animated is
 * the time that really passes on the screen. Call `schedule()` as a frame begins, and `presented()`
 * with the display's feedback. Late frames raise `interval`, the refreshes per frame, and it drops
 * again once frames have time to spare.
 */
export class DisplayPacer {
  readonly #maxInterval: number;
  readonly #slowAfter: number;
  /** The time within which `slowAfter` late frames raise the interval. */
  readonly #slowWithinMs: number;
  readonly #wait: RecoveryWait;
  readonly #marginMs: number;
  readonly #log: FrameLog;
  readonly #logged = blankRecord();
  readonly #sent: Sent[] = [];
  /**
   * When the latest "forgiven" frames were shown: late ones that were too few to raise the
   * interval.
   */
  readonly #forgiven: number[] = [];
  /** The times of the vblanks. Their phase is a guess until the first feedback sets `#revealed`. */
  #grid: Grid;
  #revealed = false;
  #interval = 1;
  #nextId = 1;
  /** The frame that opens the sequence, and so has no frame before it. */
  #firstId = 1;
  #lastSlot = 0;
  /** The first vblank after the frames that may be queued behind a forgiven one. */
  #freeSlot = -Infinity;
  #lastNow = 0;
  #newestShownId = 0;
  #newestLatenessMs = 0;
  /** Since this time, all frames have had time to spare, apart from `#tightFrames` of them. */
  #spareSince = 0;
  #tightFrames = 0;
  /** The longest interval that one of those frames needed, or 0 if none has shown it. */
  #neededInterval = 0;
  /** When the latest late frame was shown. */
  #lateAt = -Infinity;
  #late = 0;

  constructor(options: DisplayPacerOptions = {}) {
    const {
      refreshRate = 60,
      maxInterval = 4,
      slowAfter = 1,
      recoverAfterMs,
      marginMs = 2,
    } = checkOptions(options, KEYS);
    this.#grid = new Grid(parseFiniteRate('refreshRate', refreshRate), 0);
    this.#maxInterval = checkInteger('maxInterval', maxInterval, 1);
    this.#slowAfter = checkInteger('slowAfter', slowAfter, 1, MAX_SLOW_AFTER);
    if (recoverAfterMs !== undefined) checkNumber('recoverAfterMs', recoverAfterMs, 0, Infinity);
    this.#slowWithinMs = recoverAfterMs ?? LONGEST_WAIT_MS;
    this.#wait = new RecoveryWait(recoverAfterMs, this.#slowAfter);
    this.#marginMs = checkNumber('marginMs', marginMs, 0);
    this.#log = new FrameLog(checkWindow('statsWindow', options.statsWindow));
  }

  get [Symbol.toStringTag](): string {
    return 'DisplayPacer';
  }

  /** Refreshes per frame. */
  get interval(): number {
    return this.#interval;
  }

  /** Assign it when the window moves to another display: pacing starts afresh. */
  get refreshRate(): number {
    return this.#grid.rate.fps;
  }

  set refreshRate(value: Rate) {
    const rate = parseFiniteRate('refreshRate', value);
    if (rate.fps === this.refreshRate) return;
    this.#grid = new Grid(rate, 0);
    this.#revealed = false;
    this.#interval = 1;
    this.#sent.length = 0;
    this.reset();
  }

  /** Plans the frame that begins at `now`. */
  schedule(now: number): ScheduledFrame {
    checkTime('now', now);
    const id = this.#nextId++;
    const interval = this.#interval;
    const first = id === this.#firstId;
    if (first && !this.#revealed) this.#grid = new Grid(this.#grid.rate, now, this.#lastSlot);

    const slotNow = this.#grid.slotAt(now + ROUNDING_MS);
    if (first) {
      // Frames that are still queued keep their vblanks, unless the clock has jumped back.
      const jumpedBack = now < this.#lastNow - MAX_STEP_BACK_MS;
      if (jumpedBack) this.#lateAt = -Infinity;
      this.#lastSlot = jumpedBack ? slotNow : Math.max(this.#lastSlot, slotNow);
      this.#freeSlot = this.#spareSince = -Infinity;
      this.#forgiven.length = 0;
      this.#wait.reset();
      this.#restartRecovery(now);
    }
    const slot = Math.max(this.#lastSlot + interval, slotNow + 1, this.#freeSlot);
    const presentAt = this.#grid.deadline(slot);
    const stepMs = (slot - this.#lastSlot) * this.#grid.rate.periodMs;
    this.#lastSlot = slot;
    this.#lastNow = now;
    this.#sent[id % REMEMBERED] = { id, presentAt, stepMs, slot, interval, shownAt: NaN };
    return { id, presentAt, stepMs };
  }

  /**
   * Takes the display's feedback on a frame, in any order. A repeat or an unknown `id` is ignored.
   */
  presented(feedback: PresentFeedback): void {
    const { id, at, readyAt } = checkOptions(feedback, ['id', 'at', 'readyAt'], 'feedback');
    checkInteger('id', id, 0);
    checkTime('at', at);
    checkTime('readyAt', readyAt);
    const frame = this.#find(id);
    if (!frame || !Number.isNaN(frame.shownAt)) return;
    frame.shownAt = at;

    const beforeAt = id === this.#firstId ? NaN : (this.#find(id - 1)?.shownAt ?? NaN);
    // Real feedback can put a frame a little before the one that it followed.
    this.#record(frame, Math.max(0, at - beforeAt));
    if (at - frame.presentAt > this.#grid.rate.periodMs / 2) this.#slowDown(frame, at - beforeAt);
    else if (id > this.#newestShownId) this.#freeSlot = -Infinity;
    this.#recover(frame, at - readyAt);
    if (id > this.#newestShownId) this.#follow(frame);
  }

  /** Call it after a pause, so that the pause is in no step and no statistic. */
  reset(): void {
    this.#firstId = this.#nextId;
  }

  stats(): DisplayStats {
    const { frames, fps, low1Fps, lowPoint1Fps, frameTimeMs, latenessMs, jitterMs } =
      this.#log.stats();
    const shared = { frames, fps, low1Fps, lowPoint1Fps, frameTimeMs, latenessMs };
    return { ...shared, late: this.#late, animationErrorMs: jitterMs };
  }

  #find(id: number): Sent | undefined {
    const frame = this.#sent[id % REMEMBERED];
    return frame?.id === id ? frame : undefined;
  }

  /**
   * Raises the interval after a late frame. `stayedMs` is how long the frame before it stayed on
   * screen, or NaN if that is not known.
   */
  #slowDown(frame: Sent, stayedMs: number): void {
    this.#late += 1;
    this.#lateAt = Math.max(this.#lateAt, frame.shownAt);
    // A frame that was scheduled before the interval last rose is late for the same cause as that
    // rise.
    if (frame.id === this.#firstId || frame.interval < this.#interval) return;
    const likelyMs = frame.stepMs + frame.shownAt - frame.presentAt - this.#newestLatenessMs;
    const { periodMs } = this.#grid.rate;
    const stayed = Math.round((Number.isNaN(stayedMs) ? likelyMs : stayedMs) / periodMs);
    const interval = Math.min(stayed, this.#maxInterval);
    if (interval <= this.#interval) return;
    if (this.#forgive(frame.shownAt)) {
      // A display that shows every frame in turn would keep all later ones late, unless the
      // schedule leaves out the vblanks that this one lost.
      const lost = stayed - Math.round(frame.stepMs / periodMs);
      this.#freeSlot = frame.slot + lost + this.#nextId - frame.id;
      return;
    }
    this.#interval = interval;
    this.#forgiven.length = 0;
    this.#wait.slowedDown(frame.shownAt);
    this.#restartRecovery(frame.shownAt);
  }

  /** Counts a late frame. True if fewer than `slowAfter` lie close enough together. */
  #forgive(at: number): boolean {
    if (this.#forgiven.push(at) < this.#slowAfter) return true;
    return at - (this.#forgiven.shift() as number) > this.#slowWithinMs;
  }

  /**
   * Lowers the interval once frames have had time to spare for long enough. That is measured in
   * time and not in frames, so that lost feedback cannot hold it up.
   */
  #recover({ presentAt, stepMs, interval, shownAt }: Sent, spareMs: number): void {
    const spareRefreshes = wholePeriods(
      (spareMs - this.#marginMs) / this.#grid.rate.periodMs,
      this.#grid.rate.periodMs,
    );
    if (spareRefreshes === 0) {
      // Fewer than `slowAfter` tight frames would not lower the rate, so they do not keep it low.
      if (++this.#tightFrames < this.#slowAfter) return;
      this.#wait.afterCalm(shownAt - this.#spareSince);
      this.#restartRecovery(shownAt);
      return;
    }
    // A frame that was due to begin before a late one was shown did not get its whole interval.
    const hadInterval = presentAt - stepMs + ROUNDING_MS >= this.#lateAt;
    if (hadInterval && interval === this.#interval && shownAt > this.#spareSince) {
      this.#neededInterval = Math.max(this.#neededInterval, interval - spareRefreshes, 1);
    }
    if (shownAt - this.#spareSince > Math.max(0, this.#wait.ms - ROUNDING_MS)) {
      if (this.#interval > 1) this.#wait.recovered(this.#spareSince, shownAt);
      this.#interval = this.#neededInterval || Math.max(1, this.#interval - 1);
      this.#restartRecovery(shownAt);
    }
  }

  #restartRecovery(at: number): void {
    if (at < this.#spareSince) return;
    this.#spareSince = at;
    this.#tightFrames = 0;
    this.#neededInterval = 0;
  }

  /** Moves the grid towards the vblank at which a frame was shown. */
  #follow({ id, slot, presentAt, shownAt }: Sent): void {
    const { rate, anchor } = this.#grid;
    const nearest = this.#grid.slotAt(shownAt + rate.periodMs / 2);
    if (this.#revealed) {
      // A timestamp can be several milliseconds late. A grid laid through it would start a later
      // frame as late, and that frame could miss its vblank.
      const expected = this.#grid.deadline(nearest);
      const mostMs = MAX_SLEW * Math.abs(expected - anchor);
      const vblank = Math.max(expected - mostMs, Math.min(shownAt, expected + mostMs));
      this.#grid = new Grid(rate, vblank, nearest);
    } else {
      // The vblanks were a guess. If this frame was shown after its guess, its slot moves to where
      // it was shown, or every later frame would queue behind it.
      this.#grid = new Grid(rate, shownAt, Math.min(nearest, slot));
    }
    this.#revealed = true;
    this.#newestShownId = id;
    this.#newestLatenessMs = shownAt - presentAt;
  }

  /**
   * Logs a shown frame. Its step is logged as the planned period, so the log's jitter is the
   * animation error.
   */
  #record({ id, presentAt, stepMs, shownAt }: Sent, displayedMs: number): void {
    const frame = this.#logged;
    // Slot 0 tells the log that this frame has no frame time.
    frame.slot = Number.isNaN(displayedMs) ? 0 : id;
    frame.count += 1;
    frame.stepMs = presentAt - frame.deadline;
    frame.deadline = presentAt;
    frame.time = shownAt;
    frame.deltaMs = displayedMs || 0;
    frame.latenessMs = shownAt - presentAt;
    frame.plannedMs = stepMs;
    this.#log.add(frame);
  }
}
