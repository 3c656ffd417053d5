/// <reference lib="esnext.disposable" preserve="true" />

// A `GameLoop` is a `FrameLimiter`, which starts the frames, and a `FixedTimestep`, which counts
// the time that the logic is owed. Its rule is that time which passes is either simulated or
// counted as dropped. This file is the public face, and the rest of the folder does the work:
// - `GameFrames` runs each frame: its ticks, and then `render`.
// - A `TickPlan` says how many ticks a frame has, and `GameAccount` keeps the time that is owed.
// - `TickSlices` splits a long run of ticks, so that the event loop can turn.
// - `GameTime` keeps the count right when a rate changes between two frames.
// - `SourceTimeline` takes the frames from a `source`, and `DisplaySync` fits them to a `display`.

import { stateError } from '../../base/errors';
import { handleOrStop, isAsyncFunction } from '../../base/guarded-call';
import { parseRate } from '../../schedule/rate';
import type { Counts, Stats } from '../../stats/stats';
import { conflictError, FixedTimestep } from '../../timing/fixed-timestep';
import { resolveWait } from '../../wait/sleep';
import { FrameLimiter, type LimiterState, type ResumeOptions } from '../frame-limiter';
import { GameAccount } from './game-account';
import { GameFrames } from './game-frames';
import { checkGameOptions, type GameLoopOptions } from './game-options';
import { SourceTimeline } from './source-timeline';

/** Totals since the last reset. A frame can run several ticks, or none. */
export interface GameLoopCounts extends Counts {
  /** Calls of `update`. */
  ticks: number;
  /** The time that was never simulated, in ticks. It can have a fraction. */
  droppedTicks: number;
}

/** Calls `update` at a fixed tick rate, and `render` once in each frame, at a rate of its own. */
export class GameLoop {
  /** Starts the frames. Use it to change `fps`, or to set a cap. */
  readonly limiter: FrameLimiter;
  /** Counts the ticks. Use it to change `tickRate` or `timeScale`, or to fast-forward. */
  readonly logic: FixedTimestep;

  readonly #frames: GameFrames;
  readonly #isAsync: boolean;
  #hasStarted = false;
  #ticksAtReset = 0;
  #droppedAtReset = 0;

  constructor(options: GameLoopOptions) {
    const { tickRate, maxCatchUpMs, maxTicksPerFrame, baseRate, timeScale } =
      checkGameOptions(options);
    const { fps, display, origin, leadMs, missRate, name, spinMs, statsWindow, signal } = options;
    const { clock, timeline } = resolveWait(options);
    const source =
      options.source === undefined ? undefined : new SourceTimeline(options.source, timeline);

    // The limiter's steps are exact, so there is no jitter to allow for. A `SourceTimeline` sets
    // its own allowance.
    const logic = new FixedTimestep(
      { tickRate, maxCatchUpMs, maxTicksPerFrame, baseRate, timeScale, jitterMs: 0 },
      GameAccount,
    );
    const account = logic.account as GameAccount;
    account.tieTo(origin !== undefined ? 'origin' : options.isTickReady && 'lockstep');
    if (fps !== undefined) parseRate('fps', fps);
    const defaultFps = display ? Infinity : (tickRate ?? logic.tickRate);
    const limiter = new FrameLimiter({
      ...{ origin, leadMs, missRate, name, spinMs, statsWindow, signal },
      fps: source ? Infinity : (fps ?? defaultFps),
      clock: source?.clock ?? clock,
    });
    const fail = handleOrStop(options.onError, () => void this.stop());
    this.logic = logic;
    this.limiter = limiter;
    this.#frames = new GameFrames(options, { logic, account, limiter, timeline, source, fail });
    // The limiter tracks a callback for as long as it keeps returning promises, so that `stop()`
    // can tell a call from inside a frame. If either function is async, every frame returns one.
    this.#isAsync = [options.update, options.render].some(isAsyncFunction);
    limiter.loop.attachGame(this, {
      onLogReset: () => {
        this.#ticksAtReset = this.ticksRun;
        this.#droppedAtReset = logic.droppedTicks;
      },
      onClose: () => this.#frames.hurry(),
      setRate: source?.setRate,
    });
    if (source && fps !== undefined) limiter.fps = fps;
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

  /** How late the next frame is so far. It is 0 until that frame is due, and unless running. */
  get overdueMs(): number {
    return this.limiter.overdueMs;
  }

  /** The number of the latest tick that ran. Without `origin`, that is the ticks run so far. */
  get tick(): number {
    return this.#frames.tick;
  }

  /** @internal For the recorder. No reset clears it. */
  get ticksRun(): number {
    return this.#frames.ticksRun;
  }

  /** Starts the frames. The event loop stays free between them. */
  start(): this {
    const { run } = this.#frames;
    this.limiter.start(this.#isAsync ? async (frame) => run(frame) : run);
    this.#hasStarted = true;
    return this;
  }

  /** Holds ticks and renders back until `resume()`. The paused time is never simulated. */
  pause(): void {
    this.limiter.pause();
  }

  /**
   * Goes on where the pause began. With `origin`, it goes on at the tick that the clock has
   * reached.
   */
  resume(options: ResumeOptions = {}): void {
    this.limiter.resume(options);
  }

  /**
   * Runs one tick and one `render` of a paused loop, which stays paused. It first waits for any
   * frame in progress. It rejects if the loop is not paused, or has an `origin`.
   */
  async step(): Promise<void> {
    const { loop } = this.limiter;
    for (let awaited = NaN; ; await loop.drain()) {
      this.#checkStep();
      this.#frames.hurry();
      this.#checkStep();
      if (loop.isWaiting) return this.#frames.step();
      // If the same frame is still in progress after `drain()`, then that frame is our caller,
      // which `drain()` does not wait for.
      if (awaited === this.#frames.calls) {
        throw stateError('step() cannot run inside the async update or render of its own loop');
      }
      awaited = this.#frames.calls;
    }
  }

  /**
   * Marks the end of the frame's work. Call it in `render` before a present that blocks until
   * vsync, so that the blocking counts neither in `workMs` nor towards `leadMs: 'auto'`.
   */
  endWork(): void {
    this.limiter.endWork();
  }

  /**
   * Stops the loop for good. Resolves once the `update` or `render` in progress is done. It is safe
   * to call it again, or from inside either of them.
   */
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

  /** Lets the process end while the loop is waiting for a frame. */
  unref(): this {
    this.limiter.unref();
    return this;
  }

  hasRef(): boolean {
    return this.limiter.hasRef();
  }

  /** The limiter's statistics, with the ticks that ran and those that were dropped. */
  stats(): Stats & GameLoopCounts {
    return { ...this.limiter.stats(), ...this.counts() };
  }

  /** The totals of `stats()`, in constant time. */
  counts(): GameLoopCounts {
    const { frames, skipped, misses } = this.limiter.counts();
    const droppedTicks = this.logic.droppedTicks - this.#droppedAtReset;
    return { frames, skipped, misses, ticks: this.ticksRun - this.#ticksAtReset, droppedTicks };
  }

  /** Clears `stats()` and `counts()`. `tick` and `logic.droppedTicks` go on. */
  resetStats(): void {
    this.limiter.resetStats();
  }

  #checkStep(): void {
    if (this.logic.account.tiedTo === 'origin') throw conflictError('step()', 'origin');
    if (this.state !== 'paused') {
      throw stateError(`step() needs a paused loop, and this one is ${this.state}`);
    }
    if (!this.#hasStarted) throw stateError('step() needs a loop that has started: call start()');
  }
}
