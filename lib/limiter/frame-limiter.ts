/// <reference lib="esnext.disposable" preserve="true" />

import { checkBoolean, checkFunction, checkOptions } from '../core/check';
import { abortError, stateError } from '../core/errors';
import type { Frame } from '../core/frame';
import type { Stats } from '../core/frame-log';
import { type ExactRate, parsePeriod, parseRate, type Rate } from '../core/rate';
import { RateCaps } from '../core/rate-caps';
import { CallbackLoop, type FrameCallback } from './callback-loop';
import { FrameSource } from './frame-source';
import { type FrameLimiterOptions, readLimiterOptions } from './limiter-options';

export type LimiterState = 'idle' | 'running' | 'paused' | 'stopped';

export interface ResumeOptions {
  /** Goes on at the next slot of the old grid, instead of laying a new one from now. */
  keepGrid?: boolean;
}

const DONE = { done: true, value: undefined } as const;

/** Starts frames at absolute deadlines, and never before them. */
export class FrameLimiter implements AsyncIterable<Frame> {
  readonly #settings: ReturnType<typeof readLimiterOptions>;
  readonly #source: FrameSource;
  readonly #caps: RateCaps;
  #stopped = false;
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
    if (settings.signal?.aborted) this.#stopped = true;
    else settings.signal?.addEventListener('abort', this.#halt);
  }

  get state(): LimiterState {
    if (this.#stopped) return 'stopped';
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
  start(callback: FrameCallback): this {
    checkFunction('callback', callback);
    if (this.#stopped) throw stateError('The limiter has stopped, which is final: make a new one');
    this.#checkFree();
    const deliver = (): void => loop.deliver();
    const next = (): void => {
      if (!this.#stopped) this.#source.request(deliver);
    };
    const { onError } = this.#settings;
    const loop = new CallbackLoop(callback, {
      source: this.#source,
      next,
      stop: this.#halt,
      onError,
    });
    next();
    this.#loop = loop;
    this.#consumer = 'start()';
    return this;
  }

  /** Resolves with the next frame. Rejects with an `AbortError` if the limiter stops first. */
  wait(): Promise<Frame> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) throw this.#abortError();
      this.#checkFree();
      this.#source.request(() => {
        this.#consumer = this.#interrupt = undefined;
        resolve(this.#source.take());
      });
      this.#consumer = 'a pending wait()';
      this.#interrupt = () => reject(this.#abortError());
    });
  }

  /** Blocks the thread until the next frame. */
  waitSync(): Frame {
    if (this.#stopped) throw this.#abortError();
    this.#checkFree();
    if (this.#source.paused) {
      throw stateError('waitSync() would block for ever, because the limiter is paused');
    }
    return this.#source.takeSync();
  }

  /** Yields frames until the limiter stops. Leaving the loop stops it. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Frame> {
    if (!this.#stopped) this.#checkFree();
    this.#consumer = 'a for await loop';
    const iterator: AsyncIterableIterator<Frame> = {
      [Symbol.asyncIterator]: () => iterator,
      next: () =>
        new Promise((resolve) => {
          if (this.#stopped) return resolve(DONE);
          if (this.#interrupt) throw stateError('The last next() is still pending');
          this.#source.request(() => {
            this.#interrupt = undefined;
            resolve({ done: false, value: this.#source.take() });
          });
          this.#interrupt = () => resolve(DONE);
        }),
      return: async () => {
        this.#halt();
        return DONE;
      },
    };
    return iterator;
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
    this.#source.keepsAlive = true;
    return this;
  }

  unref(): this {
    this.#source.keepsAlive = false;
    return this;
  }

  hasRef(): boolean {
    return this.#source.keepsAlive;
  }

  stats(): Stats {
    return this.#source.log.stats();
  }

  /** The frames in the statistics window, oldest first. */
  history(): Frame[] {
    return this.#source.log.history();
  }

  resetStats(): void {
    this.#source.resetLog();
  }

  readonly #halt = (): void => {
    if (this.#stopped) return;
    this.#stopped = true;
    this.#settings.signal?.removeEventListener('abort', this.#halt);
    this.#source.cancel();
    this.#interrupt?.();
  };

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
