/// <reference lib="esnext.disposable" preserve="true" />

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

export type { GameLoopOptions };

/** Totals since the last reset. A frame can run several ticks, or none. */
export interface GameLoopCounts extends Counts {
  /** Calls of `update`. */
  ticks: number;
  /** The time that was never simulated, in ticks. It can have a fraction. */
  droppedTicks: number;
}

/** Runs logic at a fixed rate and renders at another: a `FrameLimiter` and a `FixedTimestep`. */
export class GameLoop {
  readonly limiter: FrameLimiter;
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

    // The limiter's own steps are exact. A source says by itself how much noise to allow for.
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
    // Only of an async function does the limiter know at once that stop() may come from inside.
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

  /** How long the next frame has been due to start. 0 before that, and unless it is running. */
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

  start(): this {
    const { run } = this.#frames;
    this.limiter.start(this.#isAsync ? async (frame) => run(frame) : run);
    this.#hasStarted = true;
    return this;
  }

  pause(): void {
    this.limiter.pause();
  }

  /** Goes on where the pause began. With `origin`, `keepGrid` is the default. */
  resume(options: ResumeOptions = {}): void {
    this.limiter.resume(options);
  }

  /** Runs one tick and one `render` of a paused loop, after any that are in progress. */
  async step(): Promise<void> {
    const { loop } = this.limiter;
    for (let awaited = NaN; ; await loop.drain()) {
      this.#checkStep();
      this.#frames.hurry();
      this.#checkStep();
      if (loop.isWaiting) return this.#frames.step();
      // `drain()` does not wait for a frame that is itself the caller.
      if (awaited === this.#frames.calls) {
        throw stateError('step() cannot run inside the async update or render of its own loop');
      }
      awaited = this.#frames.calls;
    }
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
