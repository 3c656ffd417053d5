/// <reference lib="esnext.disposable" preserve="true" />

import { types } from 'node:util';
import { checkBoolean, checkFunction, checkOptionalFunction, checkOptions } from '../core/check';
import type { Frame } from '../core/frame';
import type { Stats } from '../core/frame-log';
import type { Rate } from '../core/rate';
import type { DisplayPacer } from '../timing/display-pacer';
import { FixedTimestep, type FixedTimestepOptions } from '../timing/fixed-timestep';
import { checkDisplay, DisplaySync, type Present } from './display-sync';
import { FrameLimiter, type LimiterState, type ResumeOptions } from './frame-limiter';
import type { FrameLimiterOptions } from './limiter-options';

export interface GameLoopOptions
  extends FixedTimestepOptions,
    Pick<FrameLimiterOptions, 'spinMs' | 'statsWindow' | 'signal' | 'onError' | 'clock'> {
  /** The render rate. The default is `tickRate`, or with `display`, the display's rate. */
  fps?: Rate;
  /** Runs one logic tick. Ticks count from 1. A returned promise is awaited. */
  update: (stepMs: number, tick: number) => unknown;
  /** Draws, after the frame's ticks. `present` comes with `display`. A promise is awaited. */
  render?: (alpha: number, frame: Frame, present: Present | undefined) => unknown;
  /** Turns lockstep on: asked once a frame whether the data for `tick` has arrived. */
  isTickReady?: (tick: number) => boolean;
  display?: DisplayPacer;
}

const KEYS = [
  'fps',
  'tickRate',
  'maxTicksPerFrame',
  'baseRate',
  'update',
  'render',
  'isTickReady',
  'display',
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

  readonly #update: GameLoopOptions['update'];
  readonly #render: GameLoopOptions['render'];
  readonly #isTickReady: GameLoopOptions['isTickReady'];
  readonly #onError: GameLoopOptions['onError'];
  readonly #display: DisplaySync | undefined;
  #tick = 0;
  /** What the frame in progress still has to run. */
  #ticksLeft = 0;
  #present: Present | undefined;

  constructor(options: GameLoopOptions) {
    const { fps, display, spinMs, statsWindow, signal, clock } = checkOptions(options, KEYS);
    const { tickRate, maxTicksPerFrame, baseRate } = options;
    this.#update = checkFunction('update', options.update);
    this.#render = checkOptionalFunction('render', options.render);
    this.#isTickReady = checkOptionalFunction('isTickReady', options.isTickReady);
    this.#onError = checkOptionalFunction('onError', options.onError);
    if (display !== undefined) checkDisplay(display);

    this.logic = new FixedTimestep({ tickRate, maxTicksPerFrame, baseRate });
    const defaultFps = display ? Infinity : (tickRate ?? this.logic.tickRate);
    this.limiter = new FrameLimiter({
      fps: fps === undefined ? defaultFps : fps,
      spinMs,
      statsWindow,
      signal,
      clock,
    });
    this.#display = display && new DisplaySync(display, this.limiter);
    this.#followTickRate(fps === undefined && !display);
  }

  get state(): LimiterState {
    return this.limiter.state;
  }

  /** Ticks run so far. */
  get tick(): number {
    return this.#tick;
  }

  start(): this {
    // Only of an async function does the limiter know at once that stop() may come from inside.
    const isAsync = [this.#update, this.#render].some(types.isAsyncFunction);
    this.limiter.start(isAsync ? async (frame) => this.#onFrame(frame) : this.#onFrame);
    return this;
  }

  pause(): void {
    this.limiter.pause();
  }

  /** Paused time is never simulated. */
  resume(options?: ResumeOptions): void {
    this.limiter.resume(options);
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

  stats(): Stats {
    return this.limiter.stats();
  }

  /** Keeps the floor at the tick rate, and `fps` too for as long as nobody has chosen one. */
  #followTickRate(fpsFollows: boolean): void {
    const { limiter, logic } = this;
    // Lockstep ticks once a frame at most, whatever maxTicksPerFrame says.
    const applyFloor = () => limiter.setFloor(logic.renderFloor(this.#isTickReady && 1));
    let lastRate = logic.tickRate;
    logic.onTickRate = (rate) => {
      if (fpsFollows && limiter.fps === lastRate) limiter.fps = rate;
      lastRate = logic.tickRate;
      applyFloor();
    };
    applyFloor();
  }

  readonly #onFrame = (frame: Frame): Promise<unknown> | undefined => {
    const { logic } = this;
    this.#ticksLeft = 0;
    this.#attempt(this.#advance, frame);
    this.#present = this.#display?.plan(frame, logic.alpha * logic.stepMs);
    return this.#finishFrame(frame);
  };

  #advance(frame: Frame): void {
    const { logic, limiter } = this;
    const isTickReady = this.#isTickReady;
    if (isTickReady) {
      const ready = checkBoolean('The result of isTickReady', isTickReady(this.#tick + 1));
      this.#ticksLeft = logic.advanceLockstep(frame.stepMs, ready);
      return;
    }
    this.#ticksLeft = logic.advance(frame.stepMs);
    // With frames and ticks in step, the debt of a stall would make a punctual frame tick twice.
    if (frame.skipped > 0 && limiter.effectiveFps === logic.tickRate) logic.dropDebt();
  }

  /** Runs the ticks that are left, then renders. It stays synchronous unless a callback is not. */
  #finishFrame(frame: Frame): Promise<unknown> | undefined {
    while (this.#ticksLeft > 0 && this.state === 'running' && !this.logic.halted) {
      this.#ticksLeft -= 1;
      const pending = this.#attempt(this.#runTick, frame);
      if (pending) return pending.then(() => this.#finishFrame(frame));
    }
    this.logic.dropTicks(this.#ticksLeft);
    if (this.state === 'stopped' || (this.#display && !this.#present)) return undefined;
    return this.#attempt(this.#draw, frame);
  }

  #runTick(): unknown {
    const update = this.#update;
    return update(this.logic.stepMs, ++this.#tick);
  }

  #draw(frame: Frame): unknown {
    const render = this.#render;
    return render?.(this.logic.alpha, frame, this.#present);
  }

  /** Errors are caught step by step, so that one failed tick does not take the rest with it. */
  #attempt(step: (frame: Frame) => unknown, frame: Frame): Promise<unknown> | undefined {
    try {
      const result = step.call(this, frame) as PromiseLike<unknown> | undefined;
      if (typeof result?.then !== 'function') return undefined;
      return Promise.resolve(result).catch((error) => this.#report(error, frame));
    } catch (error) {
      this.#report(error, frame);
      return undefined;
    }
  }

  /** What this throws reaches the limiter, which stops and raises it as uncaught. */
  #report(error: unknown, frame: Frame): void {
    const onError = this.#onError;
    if (!onError) throw error;
    onError(error, frame);
  }
}
