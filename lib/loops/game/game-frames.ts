import { checkBoolean } from '../../base/check';
import { type ErrorHandler, guardedCall } from '../../base/guarded-call';
import { blankRecord, copyFrame, type Frame } from '../../schedule/frame';
import { roundingAt } from '../../schedule/time';
import type { FixedTimestep } from '../../timing/fixed-timestep';
import type { Timeline } from '../../wait/timeline';
import type { FrameLimiter } from '../frame-limiter';
import type { FrameLoop } from '../frame-loop';
import { DisplaySync, type Present } from './display-sync';
import type { GameAccount } from './game-account';
import type { GameLoopOptions } from './game-options';
import { GameTime } from './game-time';
import type { SourceTimeline } from './source-timeline';
import { ElapsedTicks, LockstepTicks, OriginTicks, type TickPlan } from './tick-plans';
import { TickSlices } from './tick-slices';

/** What a `GameLoop` is made of. */
export interface GameParts {
  logic: FixedTimestep;
  account: GameAccount;
  limiter: FrameLimiter;
  timeline: Timeline;
  source: SourceTimeline | undefined;
  fail: ErrorHandler<Frame>;
}

/**
 * Runs a game's frames: first the frame's ticks, and then its `render`. A long run of ticks is cut
 * into "slices", each in its own turn of the event loop. The limiter calls `run` for every slice,
 * and sees them all as one frame.
 */
export class GameFrames {
  // Only this class assigns these three.
  tick = 0;
  ticksRun = 0;
  /**
   * How often the limiter has called `run`: once for each frame, each further slice and each step.
   */
  calls = 0;

  readonly #update: GameLoopOptions['update'];
  readonly #render: GameLoopOptions['render'];
  readonly #isTickReady: GameLoopOptions['isTickReady'];
  readonly #fail: ErrorHandler<Frame>;
  readonly #logic: FixedTimestep;
  readonly #account: GameAccount;
  readonly #loop: FrameLoop;
  readonly #timeline: Timeline;
  readonly #time: GameTime;
  readonly #plan: TickPlan;
  readonly #display: DisplaySync | undefined;
  readonly #source: SourceTimeline | undefined;
  /** Undefined with a finite `maxTicksPerFrame`, whose ticks run without a break. */
  readonly #slices: TickSlices | undefined;
  /** The latest frame, and what it still has to run. */
  #frame: Frame | undefined;
  #ticksLeft = 0;
  #lastTick = 0;
  /** Whether this slice has run a tick. Its first tick always runs, so that every slice gets on. */
  #hasTicked = false;
  #present: Present | undefined;
  #lastTime = NaN;
  /** What the limiter's next call is for, if not for a new frame. */
  #calledFor: 'slice' | 'step' | undefined;

  constructor(options: GameLoopOptions, parts: GameParts) {
    const { display, origin, isTickReady } = options;
    const { logic, account, limiter, timeline, source, fail } = parts;
    this.#update = options.update;
    this.#render = options.render;
    this.#isTickReady = isTickReady;
    this.#fail = fail;
    this.#logic = logic;
    this.#account = account;
    this.#loop = limiter.loop;
    this.#timeline = timeline;
    this.#source = source;
    this.#time = new GameTime(account, limiter, source, options);
    this.#display = display && new DisplaySync(display, limiter, logic);
    if (origin !== undefined) {
      // The deadline of a source's frame already includes `countedMs`.
      const time = source ? { countedMs: 0 } : this.#time;
      this.#plan = new OriginTicks(account, limiter, origin, !display, time);
    } else if (isTickReady) this.#plan = new LockstepTicks(account, this.#isNextReady);
    else this.#plan = new ElapsedTicks(account, limiter);
    if (account.maxTicksPerFrame === Infinity) {
      this.#slices = new TickSlices(timeline, account, this.#nextSlice);
    }
  }

  /** The limiter's callback. It returns a promise only if `update` or `render` does. */
  readonly run = (released: Frame): Promise<unknown> | undefined => {
    this.calls += 1;
    if (this.#calledFor) return this.#goOn(released);
    const roundingMs = roundingAt(released.time);
    // If the delta does not reach back to the last frame, there was a pause, a reset or a jump of
    // the clock.
    const resumed = Math.abs(released.time - released.deltaMs - this.#lastTime) > roundingMs;
    const time = this.#time;
    const stepMs = time.isAdjusted ? time.takeStep(released.stepMs) : Math.max(0, released.stepMs);
    // With a source, the user sees the time of the refresh, and not that of its callback.
    const frame = this.#source
      ? { ...released, stepMs, deadline: released.deadline + time.countedMs }
      : released;
    this.#frame = frame;
    this.#lastTime = frame.time;
    this.#hasTicked = false;
    this.#ticksLeft = this.#plan.advance(frame, stepMs, resumed, roundingMs);
    this.#lastTick = this.#plan.lastTick ?? this.tick + this.#ticksLeft;
    this.#present = this.#display?.plan(frame, resumed);
    if (this.#ticksLeft > 1) this.#slices?.beginFrame();
    return this.#finish(frame);
  };

  /**
   * Runs the next slice now, if one is waiting. In a paused or stopped loop, that ends the frame.
   */
  hurry(): void {
    this.#slices?.hurry();
  }

  /** Runs one tick and one `render` of a paused loop that has no frame in progress. */
  step(): Promise<void> {
    const time = this.#timeline.now();
    const stepMs = this.#account.rate.periodMs;
    const times = { time, deadline: time, stepMs, deltaMs: stepMs, latenessMs: 0, leadMs: 0 };
    const latest = this.#frame ?? blankRecord();
    const frame = copyFrame({ ...latest, ...times, skipped: 0, behind: 0, miss: null });
    return new Promise((resolve) => {
      this.#loop.postponeEnd(() => {
        this.#loop.next();
        resolve();
      });
      this.#calledFor = 'step';
      this.#loop.callAgain(frame);
    });
  }

  #goOn(frame: Frame): Promise<unknown> | undefined {
    const calledFor = this.#calledFor;
    this.#calledFor = undefined;
    if (calledFor === 'step') return this.#runStep(frame);
    // If the game was paused or halted between two slices, its remaining ticks stay owed.
    if (this.#loop.paused || this.#account.halted) this.#leaveTicksOwed();
    this.#hasTicked = false;
    return this.#finish(frame);
  }

  /**
   * Runs the frame's remaining ticks, and then `render`. An error in one tick costs no other tick.
   */
  #finish(frame: Frame): Promise<unknown> | undefined {
    const loop = this.#loop;
    while (this.#ticksLeft > 0 && !loop.paused && !loop.closed && !this.#account.halted) {
      const next = this.#hasTicked ? this.#chooseNext(frame) : 'tick';
      if (next === 'yield') return void loop.postponeEnd(this.#waitForSlice);
      if (next === 'render') this.#leaveTicksOwed();
      else {
        this.#hasTicked = true;
        this.tick = this.#lastTick - --this.#ticksLeft;
        this.ticksRun += 1;
        const pending = guardedCall(this.#runTick, frame, this.#fail);
        if (pending) return this.#finishAfter(pending, frame);
      }
    }
    if (this.#ticksLeft > 0) this.#dropTicksLeft();
    const isShown = this.#display ? this.#present : (this.#source?.isShown ?? true);
    if (!this.#render || loop.closed || !isShown) return undefined;
    return guardedCall(this.#draw, frame, this.#fail);
  }

  /**
   * Goes on after an async tick. Inside `#finish`, this closure would cost every frame an
   * allocation.
   */
  #finishAfter(pending: Promise<unknown>, frame: Frame) {
    const wasPaused = this.#loop.paused;
    return pending.then(() => {
      // If the pause came while the tick was awaited, the remaining ticks stay owed.
      if (this.#slices && this.#loop.paused && !wasPaused) this.#leaveTicksOwed();
      return this.#finish(frame);
    });
  }

  #chooseNext(frame: Frame): 'tick' | 'yield' | 'render' {
    if (this.#isTickReady && !this.#isNextReady(frame)) return 'render';
    // `isTickReady` may have failed, and so stopped the loop.
    if (this.#loop.closed) return 'render';
    const next = this.#slices?.afterTick() ?? 'tick';
    // A hidden page does not yield, because its next timer could be a second away.
    return next === 'yield' && this.#source?.isHidden ? 'tick' : next;
  }

  #leaveTicksOwed(): void {
    this.#plan.takeBack(this.#ticksLeft);
    this.#ticksLeft = 0;
  }

  #dropTicksLeft(): void {
    // In lockstep no tick may be left out, so there they stay owed.
    if (this.#isTickReady) this.#plan.takeBack(this.#ticksLeft);
    else this.#account.drop(this.#ticksLeft);
    this.#ticksLeft = 0;
  }

  readonly #waitForSlice = (): void => {
    if (this.#loop.closed) this.#nextSlice();
    else this.#slices?.wait(this.#loop.keepsAlive);
  };

  readonly #nextSlice = (): void => {
    if (this.#loop.closed) {
      this.#dropTicksLeft();
      this.#loop.next();
    } else {
      this.#calledFor = 'slice';
      this.#loop.callAgain(this.#frame as Frame);
    }
  };

  #runStep(frame: Frame): Promise<unknown> | undefined {
    const draw = (): Promise<unknown> | undefined => {
      if (!this.#render || this.#loop.closed) return undefined;
      this.#present = this.#display?.planAlone(frame);
      return guardedCall(this.#draw, frame, this.#fail);
    };
    if (this.#isTickReady && !this.#isNextReady(frame)) return draw();
    this.#account.stepByHand();
    this.tick += 1;
    this.ticksRun += 1;
    return guardedCall(this.#runTick, frame, this.#fail)?.then(draw) ?? draw();
  }

  readonly #isNextReady = (frame: Frame): boolean => {
    const isTickReady = this.#isTickReady;
    try {
      return checkBoolean('The result of isTickReady', isTickReady?.(this.tick + 1));
    } catch (error) {
      this.#fail(error, frame);
      return false;
    }
  };

  readonly #runTick = (): unknown => {
    const update = this.#update;
    return update(this.#account.rate.periodMs, this.tick);
  };

  readonly #draw = (frame: Frame): unknown => {
    const render = this.#render;
    return render?.(this.#logic.alpha, frame, this.#present);
  };
}
