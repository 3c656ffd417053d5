/// <reference lib="esnext.disposable" preserve="true" />

import { unwatchAbort, watchAbort } from '../core/abort';
import { checkBoolean, checkFunction, checkOptions } from '../core/check';
import { abortError, stateError } from '../core/errors';
import type { RecordedFrame, ReleasedFrame } from '../core/frame';
import { handleOrStop } from '../core/guarded-call';
import { type ExactRate, parsePeriod, parseRate, type Rate } from '../core/rate';
import { RateCaps } from '../core/rate-caps';
import type { Counts, Stats } from '../core/stats';
import { CallbackLoop } from './callback-loop';
import { FrameSource } from './frame-source';
import {
  type FrameLimiterOptions,
  type LimiterSettings,
  readLimiterOptions,
} from './limiter-options';

export type LimiterState = 'idle' | 'running' | 'paused' | 'stopped';

export interface ResumeOptions {
  /** Goes on at the next slot of the old grid, instead of laying a new one from now. */
  keepGrid?: boolean | undefined;
}

const DONE = { done: true, value: undefined } as const;

/** Starts frames at absolute deadlines, and never before them. */
export class FrameLimiter implements AsyncIterable<ReleasedFrame> {
  readonly #settings: LimiterSettings;
  readonly #source: FrameSource;
  readonly #caps: RateCaps;
  /** Who takes the frames now, in the words of an error message. */
  #consumer: string | undefined;
  /** Ends the consumer's wait when the limiter stops. */
  #interrupt: (() => void) | undefined;
  #loop: CallbackLoop | undefined;

  constructor(options: FrameLimiterOptions) {
    const settings = readLimiterOptions(options);
    this.#settings = settings;
    this.#source = new FrameSource(settings);
    this.#caps = new RateCaps(settings.rate);
    watchAbort(settings.signal, this.#halt);
  }

  /** Also keeps Vue from wrapping the limiter in a proxy, which private members do not survive. */
  get [Symbol.toStringTag](): string {
    return 'FrameLimiter';
  }

  get name(): string | undefined {
    return this.#settings.name;
  }

  get state(): LimiterState {
    if (this.#source.closed) return 'stopped';
    if (this.#source.paused) return 'paused';
    return this.#source.started ? 'running' : 'idle';
  }

  /** The requested rate. A change applies to the wait in progress. */
  get fps(): number {
    return this.#caps.requested.fps;
  }

  set fps(rate: Rate) {
    this.#caps.requested = parseRate('fps', rate);
    this.#applyRate();
  }

  /** The requested period; 0 when uncapped. */
  get periodMs(): number {
    return this.#caps.requested.periodMs;
  }

  set periodMs(periodMs: number) {
    this.#caps.requested = parsePeriod('periodMs', periodMs);
    this.#applyRate();
  }

  /** The lowest of `fps` and all caps. */
  get effectiveFps(): number {
    return this.#caps.effective.fps;
  }

  /** Sets a named upper limit on the rate. `null` removes it. */
  setCap(name: string, rate: Rate | null): void {
    this.#caps.set(name, rate);
    this.#applyRate();
  }

  /** @internal `effectiveFps`, without its rounding. */
  get rate(): ExactRate {
    return this.#caps.effective;
  }

  /** @internal A lower limit that wins over `fps` and every cap. */
  setFloor(rate: ExactRate | undefined): void {
    this.#caps.floor = rate;
    this.#applyRate();
  }

  /** @internal Moves a capped, running grid by `ms`, to keep it in phase with a display. */
  shift(ms: number): void {
    this.#source.shift(ms);
  }

  /** Calls `callback` for every frame until the limiter stops. The event loop stays free. */
  start(callback: (frame: ReleasedFrame) => unknown): this {
    checkFunction('callback', callback);
    if (this.#source.closed)
      throw stateError('The limiter has stopped, which is final: make a new one');
    this.#checkFree();
    const fail = handleOrStop(this.#settings.onError, this.#halt);
    const loop = new CallbackLoop(callback, this.#source, fail);
    this.#source.request(loop);
    this.#loop = loop;
    this.#consumer = 'start()';
    return this;
  }

  /** Resolves with the next frame. Rejects with an `AbortError` if the limiter stops first. */
  wait(): Promise<ReleasedFrame> {
    return new Promise((resolve, reject) => {
      if (this.#source.closed) throw this.#abortError();
      this.#checkFree();
      const receive = (frame: ReleasedFrame): void => {
        this.#consumer = undefined;
        resolve(frame);
      };
      this.#requestOne(receive, () => reject(this.#abortError()));
      this.#consumer = 'a pending wait()';
    });
  }

  /** Blocks the thread until the next frame. */
  waitSync(): ReleasedFrame {
    if (this.#source.closed) throw this.#abortError();
    this.#checkFree();
    if (this.#source.paused) {
      throw stateError('waitSync() would block for ever, because the limiter is paused');
    }
    const frame = this.#source.takeSync();
    if (!frame) throw this.#abortError();
    return frame;
  }

  /** Yields frames until the limiter stops. Leaving the loop stops it. */
  [Symbol.asyncIterator](): AsyncIterableIterator<ReleasedFrame> {
    if (!this.#source.closed) this.#checkFree();
    this.#consumer = 'a for await loop';
    const iterator: AsyncIterableIterator<ReleasedFrame> = {
      [Symbol.asyncIterator]: () => iterator,
      next: () =>
        new Promise((resolve) => {
          if (this.#source.closed) return resolve(DONE);
          if (this.#interrupt) throw stateError('The last next() is still pending');
          this.#requestOne(
            (value) => resolve({ done: false, value }),
            () => resolve(DONE),
          );
        }),
      return: async () => {
        this.#halt();
        return DONE;
      },
    };
    return iterator;
  }

  /** Marks the end of the frame's work, for a frame that goes on to block in a present. */
  endWork(): void {
    this.#source.endWork();
  }

  pause(): void {
    this.#source.pause();
  }

  resume(options: ResumeOptions = {}): void {
    const { keepGrid = false } = checkOptions(options, ['keepGrid']);
    this.#source.resume(checkBoolean('keepGrid', keepGrid));
  }

  /** Restarts the grid from now, with no backlog. */
  reset(): void {
    this.#source.restart();
  }

  /** Final and idempotent. Resolves once the callback's frame in flight is done. */
  stop(): Promise<void> {
    this.#halt();
    return this.#loop?.drain() ?? Promise.resolve();
  }

  [Symbol.dispose](): void {
    this.#halt();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** Makes a pending wait keep the process alive, which is the default. */
  ref(): this {
    this.#settings.timeline.keepAlive(this.#source, true);
    return this;
  }

  unref(): this {
    this.#settings.timeline.keepAlive(this.#source, false);
    return this;
  }

  hasRef(): boolean {
    return this.#source.keepsAlive;
  }

  stats(): Required<Stats> {
    return this.#source.log.stats();
  }

  /** The totals of `stats()`, in constant time. */
  counts(): Counts {
    return this.#source.log.counts();
  }

  /** The frames in the statistics window, oldest first. */
  history(): RecordedFrame[] {
    return this.#source.log.history();
  }

  resetStats(): void {
    this.#source.resetLog();
  }

  readonly #halt = (): void => {
    if (this.#source.closed) return;
    this.#source.close();
    unwatchAbort(this.#settings.signal, this.#halt);
    this.#interrupt?.();
    // A callback's frame ends with the callback. Any other has no next wait to end it.
    if (this.#loop) this.#loop.close();
    else if (this.#source.started) this.#source.endFrame(this.#settings.timeline.now());
  };

  #requestOne(resolve: (frame: ReleasedFrame) => void, interrupt: () => void): void {
    this.#source.request({
      receive: (frame) => {
        this.#interrupt = undefined;
        resolve(frame);
        return false;
      },
    });
    this.#interrupt = interrupt;
    // A subscriber to the end of the last frame may have stopped the limiter.
    if (this.#source.closed) interrupt();
  }

  #applyRate(): void {
    this.#source.setRate(this.#caps.effective);
  }

  #checkFree(): void {
    if (this.#consumer) {
      throw stateError(`A limiter has one consumer at a time, and ${this.#consumer} has this one`);
    }
    this.#settings.clock.checkSpin?.(this.#settings.spinMs);
  }

  #abortError(): Error {
    return abortError('The limiter has stopped', this.#settings.signal?.reason);
  }
}
