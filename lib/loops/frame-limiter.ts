/// <reference lib="esnext.disposable" preserve="true" />

import { unwatchAbort, watchAbort } from '../base/abort';
import { checkBoolean, checkFunction, checkOptions } from '../base/check';
import { abortError, stateError } from '../base/errors';
import { handleOrStop } from '../base/guarded-call';
import type { Frame, RecordedFrame } from '../schedule/frame';
import { type ExactRate, parsePeriod, parseRate, type Rate } from '../schedule/rate';
import { RateCaps } from '../schedule/rate-caps';
import type { Counts, Stats } from '../stats/stats';
import { FrameLoop } from './frame-loop';
import {
  type FrameLimiterOptions,
  type LimiterSettings,
  readLimiterOptions,
} from './limiter-options';

/** A loop is `'idle'` until its first wait. `'stopped'` is final. */
export type LimiterState = 'idle' | 'running' | 'paused' | 'stopped';

export interface ResumeOptions {
  /**
   * With `true`, frames go on at the times that they would have had without the pause. With
   * `false`, the next frame comes after the time that was left at `pause()`. The default is `true`
   * with an `origin`, and `false` without.
   */
  keepGrid?: boolean | undefined;
}

const DONE = { done: true, value: undefined } as const;

/**
 * Runs a loop at a steady rate. Frames start at absolute deadlines and never before them, so the
 * rate does not drift. Take the frames with `start()`, `for await`, `wait()` or `waitSync()`.
 */
export class FrameLimiter implements AsyncIterable<Frame> {
  readonly #settings: LimiterSettings;
  readonly #loop: FrameLoop;
  readonly #caps: RateCaps;
  /** What is taking the frames at present, worded for the error that a second consumer gets. */
  #consumer: string | undefined;
  /** Ends the consumer's wait when the limiter stops. */
  #interrupt: (() => void) | undefined;
  #rateWasAssigned = false;

  constructor(options: FrameLimiterOptions) {
    const settings = readLimiterOptions(options);
    this.#settings = settings;
    this.#loop = new FrameLoop(settings);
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
    if (this.#loop.closed) return 'stopped';
    if (this.#loop.paused) return 'paused';
    return this.#loop.schedule.started ? 'running' : 'idle';
  }

  /** How late the next frame is so far. It is 0 until that frame is due, and unless running. */
  get overdueMs(): number {
    return this.#loop.overdueMs();
  }

  /** The requested rate. A change applies to the wait in progress. */
  get fps(): number {
    return this.#caps.requested.fps;
  }

  set fps(rate: Rate) {
    this.#request(parseRate('fps', rate));
  }

  /** The requested period; 0 when uncapped. */
  get periodMs(): number {
    return this.#caps.requested.periodMs;
  }

  set periodMs(periodMs: number) {
    this.#request(parsePeriod('periodMs', periodMs));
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

  /** @internal A `GameLoop` reads the loop's fields directly, which saves calls in every frame. */
  get loop(): FrameLoop {
    return this.#loop;
  }

  /**
   * @internal Lets a `GameLoop` steer the rate. Frames never come more slowly than `floor`,
   * whatever `fps` and the caps say. `rate` replaces `fps`, unless the user has assigned that.
   */
  follow(floor: ExactRate, rate: ExactRate | undefined): void {
    if (rate && !this.#rateWasAssigned) this.#caps.request(rate);
    this.#caps.setFloor(floor);
    this.#applyRate();
  }

  /** @internal Moves all deadlines by `ms`, to keep in phase with a display or an origin. */
  shift(ms: number): void {
    this.#loop.shift(ms);
  }

  /** Calls `callback` for every frame until the limiter stops. The event loop stays free. */
  start(callback: (frame: Frame) => unknown): this {
    checkFunction('callback', callback);
    if (this.#loop.closed)
      throw stateError('The limiter has stopped, which is final: make a new one');
    this.#checkFree();
    this.#loop.runEvery(callback, handleOrStop(this.#settings.onError, this.#halt));
    this.#consumer = 'start()';
    return this;
  }

  /** Resolves with the next frame. Rejects with an `AbortError` if the limiter stops first. */
  wait(): Promise<Frame> {
    return new Promise((resolve, reject) => {
      if (this.#loop.closed) throw this.#abortError();
      this.#checkFree();
      const receive = (frame: Frame): void => {
        this.#consumer = undefined;
        resolve(frame);
      };
      this.#requestOne(receive, () => reject(this.#abortError()));
      this.#consumer = 'a pending wait()';
    });
  }

  /** Blocks the thread until the next frame. */
  waitSync(): Frame {
    if (this.#loop.closed) throw this.#abortError();
    this.#checkFree();
    const frame = this.#loop.paused ? undefined : this.#loop.takeSync();
    if (frame) return frame;
    if (this.#loop.closed) throw this.#abortError();
    throw stateError('waitSync() would block for ever, because the limiter is paused');
  }

  /** Yields frames until the limiter stops. Leaving the loop stops it. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Frame> {
    let isConsumer = false;
    const claim = (): void => {
      if (!this.#loop.closed) this.#checkFree();
      this.#consumer = 'a for await loop';
      isConsumer = true;
    };
    claim();
    const iterator: AsyncIterableIterator<Frame> = {
      [Symbol.asyncIterator]: () => iterator,
      next: () =>
        new Promise((resolve) => {
          if (this.#loop.closed) return resolve(DONE);
          if (!isConsumer) claim();
          if (this.#interrupt) throw stateError('The last next() is still pending');
          try {
            this.#requestOne(
              (value) => resolve({ done: false, value }),
              () => resolve(DONE),
            );
          } catch (error) {
            // A `for await` loop that gets this error ends without calling `return()`. So the
            // limiter is freed here, for another loop to use.
            this.#consumer = undefined;
            isConsumer = false;
            throw error;
          }
        }),
      return: async () => {
        this.#halt();
        return DONE;
      },
    };
    return iterator;
  }

  /**
   * Marks the end of the frame's work. Call it before a present that blocks until vsync, so that
   * the blocking counts neither in `workMs` nor towards `leadMs: 'auto'`.
   */
  endWork(): void {
    this.#loop.endWork();
  }

  /** Holds frames back until `resume()`. The paused time is in no delta and no statistic. */
  pause(): void {
    this.#loop.pause();
  }

  /** Ends a pause. By default, the next frame comes after the time that was left at `pause()`. */
  resume(options: ResumeOptions = {}): void {
    const { keepGrid = this.#settings.origin !== undefined } = checkOptions(options, ['keepGrid']);
    this.#loop.resume(checkBoolean('keepGrid', keepGrid));
  }

  /** Makes the next frame due one period from now, and forgets any frames that were owed. */
  reset(): void {
    this.#loop.restart();
  }

  /**
   * Stops the limiter for good. Resolves once the frame in progress is done. It is safe to call it
   * again, or from inside a frame.
   */
  stop(): Promise<void> {
    this.#halt();
    return this.#loop.drain();
  }

  [Symbol.dispose](): void {
    this.#halt();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** Makes a pending wait keep the process alive, which is the default. */
  ref(): this {
    this.#settings.timeline.keepAlive(this.#loop, true);
    return this;
  }

  /** Lets the process end while the limiter is waiting for a frame. */
  unref(): this {
    this.#settings.timeline.keepAlive(this.#loop, false);
    return this;
  }

  hasRef(): boolean {
    return this.#loop.keepsAlive;
  }

  /** Totals since the last `resetStats()`, and percentiles of the last `statsWindow` frames. */
  stats(): Stats {
    return this.#loop.log.stats(this.#loop.running);
  }

  /** The totals of `stats()`, in constant time. */
  counts(): Counts {
    return this.#loop.log.counts(this.#loop.running);
  }

  /** The frames in the statistics window, oldest first. */
  history(): RecordedFrame[] {
    return this.#loop.log.history(this.#loop.running);
  }

  /** Clears `stats()`, `counts()` and `history()`. The frames keep their times. */
  resetStats(): void {
    this.#loop.resetLog();
  }

  readonly #halt = (): void => {
    if (this.#loop.closed) return;
    this.#loop.close();
    unwatchAbort(this.#settings.signal, this.#halt);
    this.#interrupt?.();
  };

  #requestOne(resolve: (frame: Frame) => void, interrupt: () => void): void {
    this.#loop.requestOne((frame) => {
      this.#interrupt = undefined;
      resolve(frame);
    });
    this.#interrupt = interrupt;
    // A subscriber to the end of the last frame may have stopped the limiter.
    if (this.#loop.closed) interrupt();
  }

  #request(rate: ExactRate): void {
    this.#caps.request(rate);
    this.#rateWasAssigned = true;
    this.#applyRate();
  }

  #applyRate(): void {
    this.#loop.setRate(this.#caps.effective);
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
