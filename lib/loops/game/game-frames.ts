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

/** Runs a game's frames: for each, its ticks and then its `render`. */
export class GameFrames {
  // Only this class assigns these three.
  tick = 0;
  ticksRun = 0;
  /** The limiter's calls so far: one for each frame, further slice and step. */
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
  /** Undefined where `maxTicksPerFrame` bounds a frame. */
  readonly #slices: TickSlices | undefined;
  /** The latest frame, and what it still has to run. */
  #frame: Frame | undefined;
  #ticksLeft = 0;
  #lastTick = 0;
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
    if (origin !== undefined) this.#plan = new OriginTicks(account, limiter, origin, !display);
    else if (isTickReady) this.#plan = new LockstepTicks(account, this.#isNextReady);
    else this.#plan = new ElapsedTicks(account, limiter);
    if (account.maxTicksPerFrame === Infinity) {
      this.#slices = new TickSlices(timeline, account, this.#nextSlice);
    }
  }

  /** The limiter's callback. It stays synchronous unless a callback of the game is not. */
  readonly run = (released: Frame): Promise<unknown> | undefined => {
    this.calls += 1;
    if (this.#calledFor) return this.#goOn(released);
    const roundingMs = roundingAt(released.time);
    // Only a pause, a reset or a jump of the clock leaves time out of a delta.
    const resumed = Math.abs(released.time - released.deltaMs - this.#lastTime) > roundingMs;
    const time = this.#time;
    const stepMs = time.isAdjusted ? time.takeStep(released.stepMs) : Math.max(0, released.stepMs);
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

  /** Ends, without delay, a frame that is between two slices of a paused or stopped loop. */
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
    // A pause or a halt from outside that falls between two slices loses nothing.
    if (this.#loop.paused || this.#account.halted) this.#leaveRest();
    this.#hasTicked = false;
    return this.#finish(frame);
  }

  /** Runs the ticks that are left, each guarded apart so that one failure costs no other tick. */
  #finish(frame: Frame): Promise<unknown> | undefined {
    const loop = this.#loop;
    while (this.#ticksLeft > 0 && !loop.paused && !loop.closed && !this.#account.halted) {
      const next = this.#hasTicked ? this.#chooseNext(frame) : 'tick';
      if (next === 'yield') return void loop.postponeEnd(this.#waitForSlice);
      if (next === 'render') this.#leaveRest();
      else {
        this.#hasTicked = true;
        this.tick = this.#lastTick - --this.#ticksLeft;
        this.ticksRun += 1;
        const pending = guardedCall(this.#runTick, frame, this.#fail);
        if (pending) return this.#finishAfter(pending, frame);
      }
    }
    if (this.#ticksLeft > 0) this.#dropRest();
    const isShown = this.#display ? this.#present : (this.#source?.isShown ?? true);
    if (!this.#render || loop.closed || !isShown) return undefined;
    return guardedCall(this.#draw, frame, this.#fail);
  }

  /** Apart from `#finish`, whose every call would otherwise allocate for this closure. */
  #finishAfter(pending: Promise<unknown>, frame: Frame) {
    const wasPaused = this.#loop.paused;
    return pending.then(() => {
      // A pause that comes while a tick is awaited is like one between two slices.
      if (this.#slices && this.#loop.paused && !wasPaused) this.#leaveRest();
      return this.#finish(frame);
    });
  }

  #chooseNext(frame: Frame): 'tick' | 'yield' | 'render' {
    if (this.#isTickReady && !this.#isNextReady(frame)) return 'render';
    // `isTickReady` may have failed, and so stopped the loop.
    if (this.#loop.closed) return 'render';
    const next = this.#slices?.afterTick() ?? 'tick';
    // In a hidden page, the next turn can be a second away.
    return next === 'yield' && this.#source?.isHidden ? 'tick' : next;
  }

  #leaveRest(): void {
    this.#plan.takeBack(this.#ticksLeft);
    this.#ticksLeft = 0;
  }

  #dropRest(): void {
    // In lockstep no tick can be left out.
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
      this.#dropRest();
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
