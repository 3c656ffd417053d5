import {
  checkChoice,
  checkFunction,
  checkOptionalFunction,
  checkOptions,
  checkSignal,
} from '../core/check';
import { stateError, throwUncaught } from '../core/errors';
import { copyFrame, type Frame } from '../core/frame';
import { checkWindow, FrameLog, type Stats } from '../core/frame-log';
import { FrameSchedule } from '../core/frame-schedule';
import { type ExactRate, parseRate, type Rate } from '../core/rate';
import { RateCaps } from '../core/rate-caps';
import { RefreshEstimator } from './refresh-estimator';

const SNAPS = ['none', 'down', 'up'] as const;

export interface AnimationFrameOptions {
  fps: Rate;
  /** Rounds the rate to the refresh rate over a whole number. The default is `'none'`. */
  snap?: (typeof SNAPS)[number];
  /** Frames kept for percentiles. The default is 4096. */
  statsWindow?: number;
  signal?: AbortSignal;
  /** Receives what the callback throws. Without it, the loop stops and the error is uncaught. */
  onError?: (error: unknown, frame: Frame) => void;
}

interface Host {
  requestAnimationFrame(callback: (time: number) => void): number;
  cancelAnimationFrame?(request: number): void;
}

/** A longer gap between animation frames means that the window was hidden. */
const HIDDEN_MS = 250;
/** A rate this close to an even one is that one: the refresh rate is only an estimate. */
const SNAP_TOLERANCE = 0.03;

/** Calls `callback` on those animation frames that keep the rate at `fps`. */
export function limitAnimationFrames(
  options: AnimationFrameOptions,
  callback: (frame: Frame) => unknown,
): AnimationFrameLimiter {
  return new AnimationFrameLimiter(options, callback);
}

export class AnimationFrameLimiter {
  readonly #host = globalThis as unknown as Host;
  readonly #callback: (frame: Frame) => unknown;
  readonly #onError: AnimationFrameOptions['onError'];
  readonly #signal: AbortSignal | undefined;
  readonly #snap: (typeof SNAPS)[number];
  readonly #caps: RateCaps;
  readonly #schedule: FrameSchedule;
  readonly #log: FrameLog;
  readonly #refresh = new RefreshEstimator();
  #state: 'running' | 'paused' | 'stopped' = 'paused';
  #request: number | undefined;
  /** The last animation frame. NaN before the first, and after a pause. */
  #lastTime = NaN;
  #awaiting = false;

  /** @internal */
  constructor(options: AnimationFrameOptions, callback: (frame: Frame) => unknown) {
    const known = ['fps', 'snap', 'statsWindow', 'signal', 'onError'] as const;
    const { fps, snap = 'none', onError } = checkOptions(options, known);
    this.#caps = new RateCaps(parseRate('fps', fps));
    this.#snap = checkChoice('snap', snap, SNAPS);
    this.#log = new FrameLog(checkWindow('statsWindow', options.statsWindow));
    this.#signal = checkSignal(options.signal);
    this.#onError = checkOptionalFunction('onError', onError);
    this.#callback = checkFunction('callback', callback);
    if (typeof this.#host.requestAnimationFrame !== 'function') {
      throw stateError('There is no requestAnimationFrame here: outside a page, use FrameLimiter');
    }
    this.#schedule = new FrameSchedule(this.#caps.effective);
    if (this.#signal?.aborted) this.stop();
    else this.#signal?.addEventListener('abort', this.#abort);
    this.resume();
  }

  get state(): 'running' | 'paused' | 'stopped' {
    return this.#state;
  }

  /** The requested rate. */
  get fps(): number {
    return this.#caps.requested.fps;
  }

  set fps(rate: Rate) {
    this.#caps.requested = parseRate('fps', rate);
    this.#applyRate();
  }

  /** The lowest of `fps` and all caps, after snapping. */
  get effectiveFps(): number {
    return this.#schedule.rate.fps;
  }

  /** Sets a named upper limit on the rate. `null` removes it. */
  setCap(name: string, rate: Rate | null): void {
    this.#caps.set(name, rate);
    this.#applyRate();
  }

  pause(): void {
    if (this.#state !== 'running') return;
    this.#state = 'paused';
    this.#lastTime = NaN;
    if (this.#request === undefined || !this.#host.cancelAnimationFrame) return;
    this.#host.cancelAnimationFrame(this.#request);
    this.#request = undefined;
  }

  /** Restarts the grid, with no backlog. */
  resume(): void {
    if (this.#state !== 'paused') return;
    this.#state = 'running';
    this.#request ??= this.#host.requestAnimationFrame(this.#onAnimationFrame);
  }

  /** Final and idempotent. */
  stop(): void {
    this.pause();
    this.#state = 'stopped';
    this.#signal?.removeEventListener('abort', this.#abort);
  }

  stats(): Stats {
    return this.#log.stats();
  }

  readonly #abort = (): void => this.stop();

  readonly #onAnimationFrame = (time: number): void => {
    this.#request = undefined;
    if (this.#state !== 'running') return;
    this.#request = this.#host.requestAnimationFrame(this.#onAnimationFrame);
    const gapMs = time - this.#lastTime;
    this.#lastTime = time;

    if (!this.#schedule.started) this.#schedule.start(time, true);
    else if (Number.isNaN(gapMs)) this.#schedule.restart(time);
    else this.#measure(gapMs);

    // The animation frame nearest to a deadline serves it, even from just before.
    const toleranceMs = Math.min(this.#refresh.periodMs, this.#schedule.rate.periodMs) / 2;
    if (this.#awaiting || time + toleranceMs < this.#schedule.nextDeadline) return;
    this.#deliver(this.#release(time, gapMs));
  };

  #measure(gapMs: number): void {
    const beforeMs = this.#refresh.periodMs;
    this.#refresh.add(gapMs);
    if (this.#refresh.periodMs !== beforeMs) this.#applyRate();
  }

  #release(time: number, gapMs: number): Frame {
    const frame = copyFrame(this.#schedule.release(time, time, false));
    const snapped = this.#snap !== 'none';
    // A grid of estimated refreshes would drift off the real ones, and the old grid of a window
    // that was hidden could have its next deadline at once.
    if (snapped || (gapMs > HIDDEN_MS && frame.skipped > 0)) {
      this.#schedule.restart(time);
      frame.stepMs += time - frame.deadline;
      frame.deadline = time;
    }
    const refreshMs = this.#refresh.periodMs;
    const missed = gapMs > 1.5 * refreshMs && frame.latenessMs > refreshMs / 2;
    this.#log.add(frame, this.#schedule.rate.periodMs, missed ? 'blocked' : undefined);
    return frame;
  }

  #deliver(frame: Frame): void {
    const callback = this.#callback;
    try {
      const result = callback(frame) as PromiseLike<unknown> | undefined;
      if (typeof result?.then !== 'function') return;
      this.#awaiting = true;
      Promise.resolve(result)
        .catch((error) => this.#fail(error, frame))
        .then(() => {
          this.#awaiting = false;
        });
    } catch (error) {
      this.#fail(error, frame);
    }
  }

  #fail(error: unknown, frame: Frame): void {
    try {
      if (!this.#onError) throw error;
      this.#onError(error, frame);
    } catch (unhandled) {
      this.stop();
      throwUncaught(unhandled);
    }
  }

  #applyRate(): void {
    const rate = snapRate(this.#caps.effective, this.#refresh.periodMs, this.#snap);
    this.#schedule.setRate(rate, this.#lastTime || 0);
  }
}

function snapRate(rate: ExactRate, refreshMs: number, snap: (typeof SNAPS)[number]): ExactRate {
  if (snap === 'none' || refreshMs === 0 || rate.periodMs === 0) return rate;
  const exact = rate.periodMs / refreshMs;
  let refreshes = Math.round(exact);
  if (Math.abs(exact - refreshes) > exact * SNAP_TOLERANCE) {
    refreshes = snap === 'down' ? Math.ceil(exact) : Math.max(1, Math.floor(exact));
  }
  const periodMs = refreshes * refreshMs;
  return { fps: 1000 / periodMs, periodMs, frames: 1, spanMs: periodMs };
}
