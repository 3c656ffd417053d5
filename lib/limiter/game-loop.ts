/// <reference lib="esnext.disposable" preserve="true" />

import {
  type ErrorHandler,
  guardedCall,
  handleOrStop,
  isAsyncFunction,
} from '../callbacks/guarded-call';
import { checkBoolean, checkFunction, checkOptionalFunction, checkOptions } from '../checks/check';
import type { Frame } from '../schedule/frame';
import type { Rate } from '../schedule/rate';
import { roundingAt } from '../schedule/time';
import type { Counts, Stats } from '../stats/stats';
import type { DisplayPacer } from '../timing/display-pacer';
import { conflictError, FixedTimestep, type FixedTimestepOptions } from '../timing/fixed-timestep';
import type { TickAccount } from '../timing/tick-account';
import { TickGrid } from '../timing/tick-grid';
import { checkDisplay, DisplaySync, type Present } from './display-sync';
import { FrameLimiter, type LimiterState, type ResumeOptions } from './frame-limiter';
import type { FrameLoop } from './frame-loop';
import type { FrameLimiterOptions } from './limiter-options';

export interface GameLoopOptions
  extends Omit<FixedTimestepOptions, 'jitterMs'>,
    Pick<
      FrameLimiterOptions,
      'leadMs' | 'missRate' | 'name' | 'spinMs' | 'statsWindow' | 'signal' | 'onError' | 'clock'
    > {
  /** The render rate. The default is `tickRate`, or with `display`, the display's rate. */
  fps?: Rate | undefined;
  /** Runs one logic tick. Ticks count from 1. A returned promise is awaited. */
  update: (stepMs: number, tick: number) => unknown;
  /** Draws, after the frame's ticks. `present` comes with `display`. A promise is awaited. */
  render?: ((alpha: number, frame: Frame, present: Present | undefined) => unknown) | undefined;
  /** Makes tick n due at `origin` + n steps, so that loops on one time number their ticks alike. */
  origin?: number | undefined;
  /** Turns lockstep on: asked once a frame whether the data for `tick` has arrived. */
  isTickReady?: ((tick: number) => boolean) | undefined;
  display?: DisplayPacer | undefined;
}

/** Totals since the last reset. A frame can run several ticks, or none. */
export interface GameLoopCounts extends Counts {
  /** Calls of `update`. */
  ticks: number;
  /** The time that was never simulated, in ticks. It can have a fraction. */
  droppedTicks: number;
}

const KEYS = [
  'fps',
  'tickRate',
  'maxTicksPerFrame',
  'baseRate',
  'timeScale',
  'origin',
  'update',
  'render',
  'isTickReady',
  'display',
  'leadMs',
  'missRate',
  'name',
  'onError',
  'spinMs',
  'statsWindow',
  'signal',
  'clock',
] as const;

/** Runs logic at a fixed rate and renders at another: a `FrameLimiter` and a `FixedTimestep`. */
export class GameLoop {
  readonly limiter: FrameLimiter;
  readonly logic: FixedTimestep;

  readonly #frames: FrameLoop;
  readonly #account: TickAccount;
  readonly #update: GameLoopOptions['update'];
  readonly #render: GameLoopOptions['render'];
  readonly #isTickReady: GameLoopOptions['isTickReady'];
  readonly #fail: ErrorHandler<Frame>;
  readonly #display: DisplaySync | undefined;
  readonly #grid: TickGrid | undefined;
  #tick = 0;
  #ticksRun = 0;
  #ticksAtReset = 0;
  #droppedAtReset = 0;
  /** What the frame in progress still has to run. */
  #ticksLeft = 0;
  #lastTime = NaN;
  #present: Present | undefined;

  constructor(options: GameLoopOptions) {
    const { tickRate, maxTicksPerFrame, baseRate, timeScale = 1 } = checkOptions(options, KEYS);
    const { fps, display, origin, leadMs, missRate, name } = options;
    const { spinMs, statsWindow, signal, clock } = options;
    this.#update = checkFunction('update', options.update);
    this.#render = checkOptionalFunction('render', options.render);
    this.#isTickReady = checkOptionalFunction('isTickReady', options.isTickReady);
    const onError = checkOptionalFunction('onError', options.onError);
    this.#fail = handleOrStop(onError, () => void this.stop());
    if (display !== undefined) checkDisplay(display);
    // A frame that starts late never has the time to spare that lets a display's rate recover.
    if (display && leadMs) throw conflictError('leadMs', 'display');
    if (origin !== undefined && this.#isTickReady) throw conflictError('origin', 'lockstep');

    const tiedTo = origin !== undefined ? 'origin' : this.#isTickReady && 'lockstep';
    const logic = new FixedTimestep({ tickRate, maxTicksPerFrame, baseRate, timeScale }, tiedTo);
    const { account } = logic;
    const defaultFps = display ? Infinity : (tickRate ?? logic.tickRate);
    const shared = { origin, leadMs, missRate, name, spinMs, statsWindow, signal, clock };
    const limiter = new FrameLimiter({ fps: fps === undefined ? defaultFps : fps, ...shared });
    // Frames never come so slowly that they slow the logic. Lockstep ticks once a frame at most.
    const mostTicks = tiedTo === 'lockstep' ? 1 : undefined;
    const followsTickRate = fps === undefined && !display;
    account.watch(() =>
      limiter.follow(account.renderFloor(mostTicks), followsTickRate ? account.rate : undefined),
    );

    this.logic = logic;
    this.limiter = limiter;
    this.#account = account;
    this.#frames = limiter.loop;
    this.#frames.attachGame(this, () => {
      this.#ticksAtReset = this.#ticksRun;
      this.#droppedAtReset = account.dropped;
    });
    this.#display = display && new DisplaySync(display, limiter, logic);
    this.#grid = origin === undefined ? undefined : new TickGrid(account.rate, origin);
  }

  get [Symbol.toStringTag](): string {
    return 'GameLoop';
  }

  get name(): string | undefined {
    return this.limiter.name;
  }

  get state(): LimiterState {
    return this.limiter.state;
  }

  /** How long the next frame has been due to start. 0 before that, and unless it is running. */
  get overdueMs(): number {
    return this.limiter.overdueMs;
  }

  /** The number of the latest tick that ran. Without `origin`, that is the ticks run so far. */
  get tick(): number {
    return this.#tick;
  }

  /** @internal For the recorder. No reset clears it. */
  get ticksRun(): number {
    return this.#ticksRun;
  }

  start(): this {
    // Only of an async function does the limiter know at once that stop() may come from inside.
    const isAsync = [this.#update, this.#render].some(isAsyncFunction);
    this.limiter.start(isAsync ? async (frame) => this.#onFrame(frame) : this.#onFrame);
    return this;
  }

  pause(): void {
    this.limiter.pause();
  }

  /** Paused time is never simulated. With `origin`, `keepGrid` is the default. */
  resume(options: ResumeOptions = {}): void {
    const { keepGrid = this.#grid !== undefined } = checkOptions(options, ['keepGrid']);
    this.limiter.resume({ keepGrid });
  }

  /** Marks the end of the frame's work, for a `render` that goes on to block in a present. */
  endWork(): void {
    this.limiter.endWork();
  }

  /** Final and idempotent. Resolves once the `update` or `render` in flight is done. */
  stop(): Promise<void> {
    return this.limiter.stop();
  }

  [Symbol.dispose](): void {
    this.limiter[Symbol.dispose]();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** Makes the loop keep the process alive, which is the default. */
  ref(): this {
    this.limiter.ref();
    return this;
  }

  unref(): this {
    this.limiter.unref();
    return this;
  }

  hasRef(): boolean {
    return this.limiter.hasRef();
  }

  stats(): Stats & GameLoopCounts {
    return { ...this.limiter.stats(), ...this.counts() };
  }

  /** The totals of `stats()`, in constant time. */
  counts(): GameLoopCounts {
    const { frames, skipped, misses } = this.limiter.counts();
    const droppedTicks = this.#account.dropped - this.#droppedAtReset;
    return { frames, skipped, misses, ticks: this.#ticksRun - this.#ticksAtReset, droppedTicks };
  }

  /** Clears `stats()` and `counts()`. `tick` and `logic.droppedTicks` go on. */
  resetStats(): void {
    this.limiter.resetStats();
  }

  readonly #onFrame = (frame: Frame): Promise<unknown> | undefined => {
    const roundingMs = roundingAt(frame.time);
    // Only a pause, a reset or a jump of the clock leaves time out of a delta.
    const resumed = Math.abs(frame.time - frame.deltaMs - this.#lastTime) > roundingMs;
    this.#lastTime = frame.time;
    this.#ticksLeft = 0;
    if (this.#grid) this.#advanceOnGrid(this.#grid, frame, resumed || frame.count === 1);
    else if (this.#isTickReady) guardedCall(this.#advanceLockstep, frame, this.#fail);
    else this.#advance(frame, roundingMs);
    this.#present = this.#display?.plan(frame, resumed);
    return this.#finishFrame(frame, (this.#grid?.latest ?? this.#tick + this.#ticksLeft) + 1);
  };

  #advance({ skipped, stepMs }: Frame, roundingMs: number): void {
    const account = this.#account;
    const { fps } = this.#frames.schedule.rate;
    // A step between two large times is rounded enough to double a tick or to leave one out.
    const wholeMs = ((skipped + 1) * 1000) / fps;
    const isWhole = wholeMs > 0 && Math.abs(stepMs - wholeMs) <= roundingMs;
    this.#ticksLeft = account.advance(isWhole ? wholeMs : Math.max(0, stepMs));
    // With frames and ticks in step, the debt of a stall would make a punctual frame tick twice.
    if (skipped > 0 && fps === account.rate.fps * account.timeScale) account.dropDebt();
  }

  #advanceOnGrid(grid: TickGrid, { deadline, stepMs }: Frame, interrupted: boolean): void {
    const account = this.#account;
    const due = grid.advance(account.rate, deadline, stepMs, interrupted);
    this.#ticksLeft = account.advanceBy(Math.max(0, stepMs), due, grid.sinceTickMs);
    // A change of rate or a reset takes frames out of phase. A short frame brings them back, since
    // a long one could have more ticks than it may run.
    const lagMs = this.#display ? 0 : grid.lagMs(this.#frames.schedule.rate, deadline);
    if (lagMs > 0) this.limiter.shift(-lagMs);
  }

  readonly #advanceLockstep = (frame: Frame): void => {
    const isTickReady = this.#isTickReady;
    const ready = checkBoolean('The result of isTickReady', isTickReady?.(this.#tick + 1));
    this.#ticksLeft = this.#account.advanceLockstep(Math.max(0, frame.stepMs), ready);
  };

  /**
   * Runs the ticks that are left before `endTick`, then renders. Each call is guarded apart, so that
   * one failed tick does not take the rest with it. It stays synchronous unless a callback is not.
   */
  #finishFrame(frame: Frame, endTick: number): Promise<unknown> | undefined {
    const frames = this.#frames;
    while (this.#ticksLeft > 0 && !frames.paused && !frames.closed && !this.#account.halted) {
      this.#tick = endTick - this.#ticksLeft--;
      this.#ticksRun += 1;
      const pending = guardedCall(this.#runTick, frame, this.#fail);
      if (pending) return this.#finishAfter(pending, frame, endTick);
    }
    if (this.#ticksLeft > 0) this.#account.drop(this.#ticksLeft);
    if (!this.#render || frames.closed || (this.#display && !this.#present)) return undefined;
    return guardedCall(this.#draw, frame, this.#fail);
  }

  /** Apart from `#finishFrame`, whose every call would otherwise allocate for this closure. */
  #finishAfter(pending: Promise<unknown>, frame: Frame, endTick: number) {
    return pending.then(() => this.#finishFrame(frame, endTick));
  }

  readonly #runTick = (): unknown => {
    const update = this.#update;
    return update(this.#account.rate.periodMs, this.#tick);
  };

  readonly #draw = (frame: Frame): unknown => {
    const render = this.#render;
    return render?.(this.logic.alpha, frame, this.#present);
  };
}
