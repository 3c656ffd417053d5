// The engine behind a `FrameLimiter`, and so behind a `GameLoop`. Its `FrameSchedule` says when
// each frame is due, and it waits for that time on a `Timeline`. Each frame goes through four
// methods:
// - `prepare` builds the user's frame before the spin, so that little is left to do after it.
// - `fire` is called at the deadline, and fills in the time at which the frame really began.
// - `run` calls the user's callback.
// - `next` ends the frame, logs it, and asks for the next wait.
//
// Every call on that path costs CPU in every frame, and test/loops/call-budget.test.ts counts them.

import { type ErrorHandler, guardPromise } from '../base/guarded-call';
import { host } from '../platform/host';
import type { Scope } from '../platform/host-types';
import { blankRecord, type Frame, type FrameRecord } from '../schedule/frame';
import { FrameSchedule, OVERRUN_SLACK_MS } from '../schedule/frame-schedule';
import { LeadEstimator } from '../schedule/lead-estimator';
import type { ExactRate } from '../schedule/rate';
import { DEFAULT_WINDOW, FrameLog } from '../stats/frame-log';
import { type Timeline, Wait } from '../wait/timeline';
import { AsyncFrames } from './async-frames';
import { DefaultWindow } from './default-window';
import {
  frameChannel,
  type LoopEvent,
  type LoopIdentity,
  loopChannel,
  publishFrameEnd,
} from './frame-channel';
import type { LimiterSettings } from './limiter-options';

type Callback = (frame: Frame) => unknown;

/** What a `GameLoop` needs to be told by the loop that runs its frames. */
export interface GameHooks {
  onLogReset(): void;
  onClose(): void;
  /** Only a game with a `source` has it. It gets each new rate, and the schedule stays uncapped. */
  setRate: ((rate: ExactRate) => void) | undefined;
}

/**
 * The schedule is not touched during a pause. A new rate or a jump of the clock is noted here, and
 * applied when the pause ends.
 */
interface Pause {
  since: number;
  rate: ExactRate;
  clockJumped: boolean;
}

/** Waits for each deadline of its schedule, calls back, and logs the frame. */
export class FrameLoop extends Wait<Frame> {
  /** Others may read it. Only the loop changes it, because the wait in progress must move too. */
  readonly schedule: FrameSchedule;
  // Only the loop assigns these three.
  paused = false;
  closed = false;
  log: FrameLog;

  private readonly timeline: Timeline;
  private jumpsSeen: number;
  /**
   * Receives the next frame. With a `scope` it is the callback of `start()`, and gets every frame.
   */
  private callback: Callback | undefined;
  /** The async context in which `start()` was called. Only a loop with a callback has one. */
  private scope: Scope | undefined;
  /** Only for the callback of `start()`. */
  private asyncFrames: AsyncFrames | undefined;
  private state: 'idle' | 'waiting' | 'in frame' = 'idle';
  private waitBegan = NaN;
  /** The latest frame, from its `prepare` on. */
  private readonly record = blankRecord();
  /** False for a frame that began before the log was reset. */
  private logsFrame = true;
  /**
   * Whether the frame's work is still being timed. `endWork()` or a jump of the clock ends that.
   */
  private timesWork = true;
  private readonly lead: LeadEstimator | 'fixed' | undefined;

  private readonly settings: LimiterSettings;
  private fail!: ErrorHandler<Frame>;
  private defaultWindow: DefaultWindow | undefined;
  private game: GameHooks | undefined;
  /** Set by `postponeEnd`. The next call of `next` runs this, and leaves the frame open. */
  private insteadOfEnd: (() => void) | undefined;
  /** Set while the loop is paused, if it had started. */
  private held: Pause | undefined;

  constructor(settings: LimiterSettings) {
    const { rate, whenLate, maxCatchUpMs, leadMs, timeline } = settings;
    super(settings.spinMs);
    this.schedule = new FrameSchedule(rate, whenLate, maxCatchUpMs);
    this.settings = settings;
    this.timeline = timeline;
    this.jumpsSeen = timeline.jumps;
    this.log = new FrameLog(settings.statsWindow ?? DEFAULT_WINDOW);
    if (leadMs === 'auto') this.lead = new LeadEstimator(settings.missRate);
    else if (leadMs > 0) this.lead = 'fixed';
    this.schedule.setLead(leadMs === 'auto' ? 0 : leadMs);
    if (loopChannel.hasSubscribers) loopChannel.publish({ stage: 'made' } satisfies LoopEvent);
  }

  /** Builds the user's frame as it will be if it is punctual. This runs before the spin. */
  override prepare(): Frame {
    const record = this.schedule.draft(this.record);
    record.workMs = NaN;
    this.logsFrame = this.timesWork = true;
    if (loopChannel.hasSubscribers) {
      const loop = this.settings;
      const blocking = !this.callback;
      const hasCallback = this.scope !== undefined;
      const event: LoopEvent = { stage: 'begin', loop, frame: record, blocking, hasCallback };
      loopChannel.publish(event);
    }
    return {
      slot: record.slot,
      count: record.count,
      deadline: record.deadline,
      time: NaN,
      deltaMs: NaN,
      stepMs: record.stepMs,
      latenessMs: NaN,
      skipped: 0,
      behind: 0,
      miss: null,
      leadMs: record.leadMs,
    };
  }

  fire(time: number, spunMs: number, blocked: boolean, frame: Frame): number | undefined {
    const { record, scope } = this;
    if (!this.schedule.release(record, time, this.waitBegan, blocked)) amend(frame, record);
    frame.time = time;
    frame.deltaMs = record.deltaMs;
    frame.latenessMs = record.latenessMs;
    record.spunMs = spunMs;
    this.state = 'in frame';
    if (scope) return scope.runInAsyncScope(this.run, this, frame);
    this.callback?.(frame);
    return undefined;
  }

  /** Runs the callback of `start()`. Returns the clock's time, or nothing if the frame is async. */
  private run(frame: Frame): number | undefined {
    const asyncFrames = this.asyncFrames as AsyncFrames;
    if (asyncFrames.framesLeft > 0) return asyncFrames.run(frame);
    const callback = this.callback as Callback;
    try {
      const result = callback(frame) as PromiseLike<unknown> | undefined;
      if (typeof result?.then === 'function') {
        asyncFrames.await(guardPromise(result, frame, this.fail));
        return undefined;
      }
    } catch (error) {
      this.fail(error, frame);
    }
    return this.next();
  }

  /** Ends the frame in progress, asks for the next if a callback wants it, and returns the time. */
  next(): number {
    const { timeline, schedule, record, insteadOfEnd } = this;
    if (insteadOfEnd) {
      this.insteadOfEnd = undefined;
      insteadOfEnd();
      return timeline.now();
    }
    let now = timeline.now();
    const jumped = this.jumpsSeen !== timeline.jumps;
    this.waitBegan = now;
    if (this.state === 'in frame') {
      this.state = 'idle';
      if (this.timesWork && !jumped) record.workMs = now - record.time;
      if (this.lead) this.judgeLead(record, this.lead);
      if (this.logsFrame) this.log.add(record);
      if (loopChannel.hasSubscribers || frameChannel.hasSubscribers) now = this.publish(now);
    }
    if (jumped) now = this.readClock();
    if (this.closed || !this.callback) return now;
    if (!this.paused) {
      if (!schedule.started) this.begin(now);
      timeline.add(this, schedule.nextDeadline - schedule.leadMs, now);
    }
    this.state = 'waiting';
    return now;
  }

  /** Reads the memory that the next frame will need, so that the CPU has it cached by then. */
  override touch(): number {
    const { record, scope, asyncFrames, callback } = this;
    const objects =
      (scope?.asyncId?.() ?? 0) +
      (asyncFrames?.framesLeft ?? 0) +
      Number(typeof callback === 'function');
    const times =
      this.due +
      this.waitBegan +
      record.deadline +
      record.stepMs +
      record.plannedMs +
      record.workMs;
    return objects + times + this.schedule.touch() + this.log.touch();
  }

  /** Calls `callback` for every frame, one at a time and in the caller's async context. */
  runEvery(callback: Callback, fail: ErrorHandler<Frame>): void {
    const asyncFrames = new AsyncFrames(callback, fail, () => this.next());
    this.requestOne(callback);
    this.asyncFrames = asyncFrames;
    this.fail = fail;
    this.scope = host.captureScope('FrameLimiter', this);
    // A subscriber to the end of the last frame may have closed the loop.
    if (this.closed) this.scope.emitDestroy?.();
  }

  /**
   * Ends the last frame, and has the next one sent to `callback` on a later turn of the event loop.
   */
  requestOne(callback: Callback): void {
    const { log, defaultWindow } = this;
    const { started } = this.schedule;
    if (!started) this.chooseWindow();
    this.callback = callback;
    try {
      this.next();
    } catch (error) {
      this.callback = undefined;
      if (!started) this.schedule.unstart();
      if (!defaultWindow) this.defaultWindow?.leave();
      this.defaultWindow = defaultWindow;
      this.log = log;
      throw error;
    }
  }

  /**
   * Ends the last frame, and blocks until the next, unless a subscriber pauses or closes the loop.
   */
  takeSync(): Frame | undefined {
    this.timeline.checkBlocking?.();
    this.callback = undefined;
    const now = this.next();
    if (this.closed || this.paused) return undefined;
    const { started } = this.schedule;
    if (!started) this.begin(now);
    try {
      return this.timeline.block(this, this.schedule.nextDeadline - this.schedule.leadMs);
    } catch (error) {
      if (!started) this.schedule.unstart();
      throw error;
    }
  }

  /** Tells the loop which `GameLoop` it runs the frames of. The recorder finds the game here. */
  attachGame(game: NonNullable<LoopIdentity['game']>, hooks: GameHooks): void {
    const identity: LoopIdentity = this.settings;
    identity.game = game;
    this.game = hooks;
  }

  /** Whether the loop is between two frames, so that the callback of `start()` is not in use. */
  get isWaiting(): boolean {
    return this.state === 'waiting';
  }

  /**
   * Keeps the frame open after the callback's present call, and calls `then` instead of ending it.
   * `then` must see to it that `callAgain` or `next` is called later. A `GameLoop` uses this to
   * spread one frame's ticks over several turns of the event loop.
   */
  postponeEnd(then: () => void): void {
    this.insteadOfEnd = then;
  }

  /**
   * Calls the callback of `start()` without beginning a new frame. That either continues a frame
   * that `postponeEnd` kept open, or is a `step()` of a paused game.
   */
  callAgain(frame: Frame): void {
    if (this.state === 'waiting') this.state = 'idle';
    this.scope?.runInAsyncScope(this.run, this, frame);
  }

  /** The time since the last frame's deadline, not counting a pause. */
  playedMs(): number {
    const now = this.readClock();
    return (this.held?.since ?? now) - this.schedule.lastDeadline;
  }

  /** The frame in progress, which the log does not have yet. */
  get running(): Readonly<FrameRecord> | undefined {
    return this.state === 'in frame' && this.logsFrame ? this.record : undefined;
  }

  resetLog(): void {
    this.log = new FrameLog(this.log.capacity, this.defaultWindow);
    this.logsFrame = false;
    this.game?.onLogReset();
  }

  overdueMs(): number {
    if (!this.schedule.started || this.paused || this.closed || this.timeline.paused) return 0;
    // The clock is read first, since a jump moves the deadline.
    const now = this.readClock();
    return Math.max(0, now - (this.schedule.nextDeadline - this.schedule.leadMs));
  }

  endWork(): void {
    if (this.state !== 'in frame') return;
    const now = this.readClock();
    if (this.timesWork) this.record.workMs = now - this.record.time;
    this.timesWork = false;
  }

  pause(): void {
    if (this.paused) return;
    this.endWork();
    if (this.schedule.started) this.hold(this.readClock());
    this.paused = true;
    this.timeline.remove(this);
  }

  /** Goes on with the time that was left or, with `keepGrid`, at the grid's next slot ahead. */
  resume(keepGrid: boolean): void {
    if (!this.paused) return;
    this.replan((now) => {
      const { held, schedule } = this;
      this.paused = false;
      this.held = undefined;
      if (!held) return;
      if (keepGrid) {
        // With `-Infinity` as the present, the new rate's grid runs through the last deadline.
        schedule.setRate(held.rate, -Infinity);
        if (held.clockJumped) schedule.jump(now);
        else schedule.rejoin(now);
      } else {
        schedule.leaveOut(held.since, now);
        schedule.setRate(held.rate, now);
      }
      // The wait's start moves too, so a frame that overran before the pause still counts so.
      this.waitBegan = now - Math.max(0, held.since - this.waitBegan);
    });
  }

  override jumped(): void {
    this.replan(() => {});
  }

  setRate(rate: ExactRate): void {
    if (this.game?.setRate) this.game.setRate(rate);
    else if (this.held) this.held.rate = rate;
    else if (rate.periodMs !== this.schedule.rate.periodMs) {
      this.replan((now) => this.schedule.setRate(rate, now));
    }
  }

  restart(): void {
    if (!this.schedule.started) return;
    this.replan((now) => {
      if (this.held) this.schedule.setRate(this.held.rate, now);
      this.schedule.restart(now);
      if (this.held) this.hold(now);
    });
  }

  shift(ms: number): void {
    this.replan(() => this.schedule.shift(ms));
  }

  private hold(now: number): void {
    this.held = { since: now, rate: this.schedule.rate, clockJumped: false };
  }

  /** Changes the schedule, and moves the wait in progress to match. */
  private replan(change: (now: number) => void): void {
    const now = this.readClock();
    this.timeline.remove(this);
    change(now);
    if (this.state !== 'waiting' || this.paused) return;
    const { started } = this.schedule;
    if (!started) this.begin(now);
    try {
      this.timeline.add(this, this.schedule.nextDeadline - this.schedule.leadMs, now);
    } catch (error) {
      // The clock refused the wait, so no frame will come. The loop becomes paused, which shows in
      // its `state` and lets `resume()` try again.
      this.paused = true;
      if (started) this.hold(now);
      else this.schedule.unstart();
      throw error;
    }
  }

  /** Stops the loop for good. */
  close(): void {
    this.closed = true;
    this.timeline.remove(this);
    this.defaultWindow?.leave();
    this.asyncFrames?.close();
    this.scope?.emitDestroy?.();
    if (this.state === 'waiting') this.state = 'idle';
    // A frame of `start()` ends when its callback does. A frame of `wait()` or `waitSync()` ends at
    // the next wait, and now that none will come, it is ended here.
    if (this.state === 'in frame' && !this.scope) this.next();
    this.game?.onClose();
  }

  /**
   * Resolves once the async frame in progress is done. If that frame is itself waiting for the
   * caller, it resolves at once, to avoid a deadlock.
   */
  drain(): Promise<void> {
    return this.asyncFrames?.drain() ?? Promise.resolve();
  }

  /**
   * Sizes the statistics window by how many loops are running. A loop that begins with `waitSync()`
   * skips this, and keeps the full window: a thread has few blocking loops, and one that only
   * blocks never runs the finalizer that takes a forgotten loop out of the count.
   */
  private chooseWindow(): void {
    if (this.settings.statsWindow !== undefined || this.defaultWindow) return;
    this.defaultWindow = new DefaultWindow(this.timeline);
    this.log = new FrameLog(this.defaultWindow.frames(), this.defaultWindow);
  }

  private begin(now: number): void {
    this.schedule.start(now, this.settings.immediate, this.settings.origin);
  }

  /** Reads the clock. If the clock has jumped, it first moves the schedule to the new time. */
  private readClock(): number {
    const now = this.timeline.now();
    if (this.jumpsSeen === this.timeline.jumps) return now;
    this.jumpsSeen = this.timeline.jumps;
    this.waitBegan = now;
    if (this.state === 'in frame') this.timesWork = false;
    if (this.held) this.held.clockJumped = true;
    else if (this.schedule.started) this.schedule.jump(now);
    return now;
  }

  /**
   * With a lead, the frame's work should be done by the deadline. This marks a frame that ended
   * later as an overrun, and lets `leadMs: 'auto'` learn from the frame.
   */
  private judgeLead(frame: FrameRecord, lead: LeadEstimator | 'fixed'): void {
    if (this.schedule.rate.periodMs === 0 || Number.isNaN(frame.workMs)) return;
    const ended = frame.time + frame.workMs;
    if (ended - frame.deadline > OVERRUN_SLACK_MS) frame.miss ??= 'overrun';
    if (lead === 'fixed') return;
    lead.record(ended - (frame.deadline - frame.leadMs));
    // The lead is rounded to whole microseconds, which the log can store in two bytes.
    this.schedule.setLead(Math.ceil(lead.leadMs * 1000) / 1000);
  }

  /** Publishes the frame's end. Subscribers can take a while, so it returns the time after them. */
  private publish(now: number): number {
    const { record } = this;
    const spanMs = record.workMs > 0 ? now - record.time : 0;
    publishFrameEnd(this.settings, record, spanMs, this.schedule.rate.periodMs);
    return this.readClock();
  }
}

/**
 * Copies into the user's frame the fields that a late policy may have changed. It copies no more,
 * because an overloaded thread does this in every frame.
 */
function amend(frame: Frame, record: FrameRecord): void {
  frame.slot = record.slot;
  frame.deadline = record.deadline;
  frame.stepMs = record.stepMs;
  frame.skipped = record.skipped;
  frame.behind = record.behind;
  frame.miss = record.miss;
}
