/// <reference lib="esnext.disposable" preserve="true" />

import { unwatchAbort, watchAbort } from '../base/abort';
import {
  checkChoice,
  checkFunction,
  checkOptionalFunction,
  checkOptions,
  checkSignal,
} from '../base/check';
import { typeError } from '../base/errors';
import { type ErrorHandler, guardedCall, handleOrStop } from '../base/guarded-call';
import { blankRecord, copyFrame, type Frame } from '../schedule/frame';
import { FrameSchedule } from '../schedule/frame-schedule';
import { type ExactRate, parseRate, type Rate } from '../schedule/rate';
import { RateCaps } from '../schedule/rate-caps';
import { settlingStepMs } from '../schedule/time';
import { checkWindow, FrameLog } from '../stats/frame-log';
import type { Counts, Stats } from '../stats/stats';
import { type AnimationFrameSource, type FrameRequests, requestsOf } from './animation-source';
import { maxDriftMs, nearestRefreshes, RefreshEstimator } from './refresh-estimator';

const SNAPS = ['none', 'down', 'up'] as const;

export interface AnimationFrameOptions<Detail = unknown> {
  /** The most frames per second. `Infinity` lets every animation frame through. */
  fps: Rate;
  /**
   * Rounds `fps` down or up to the refresh rate divided by a whole number, so that frames are
   * evenly spaced. The default is `'none'`, which keeps `fps` on average.
   */
  snap?: (typeof SNAPS)[number] | undefined;
  /** A WebXR session, a video element or another window. The default is the global scope. */
  source?: AnimationFrameSource<Detail> | undefined;
  /** A label of your own, to tell loops apart. */
  name?: string | undefined;
  /** Frames kept for percentiles. The default is 4096. */
  statsWindow?: number | undefined;
  /** Stops the loop. */
  signal?: AbortSignal | undefined;
  /** Receives what the callback throws. Without it, the loop stops and the error is uncaught. */
  onError?: ((error: unknown, frame: Frame) => void) | undefined;
}

type Callback = (frame: Frame, detail: unknown) => unknown;

/** A longer gap between animation frames means that the window was hidden. */
const HIDDEN_MS = 250;
/** The refresh that is assumed until one is measured. */
const SLOWEST_REFRESH_MS = 1000 / 24;
/** A gap of more refreshes than this has left one out. */
const MISSED_REFRESH = 1.5;
/**
 * A rate within this share of an evenly spaced one snaps to it, as the refresh is only estimated.
 */
const SNAP_TOLERANCE = 0.03;
/** Snapped steps that have drifted from real time are stretched or shrunk by this share. */
const DRIFT_CORRECTION = 0.002;

/**
 * Calls `callback` on those animation frames that keep the rate at `fps`. `detail` is what the
 * source passes beside the time: an `XRFrame`, or a video frame's metadata.
 */
export function limitAnimationFrames<Detail = undefined>(
  options: AnimationFrameOptions<Detail>,
  callback: (frame: Frame, detail: Detail) => unknown,
): AnimationFrameLimiter {
  return new AnimationFrameLimiter(options, callback as Callback);
}

/** The running loop that `limitAnimationFrames` returns. */
export class AnimationFrameLimiter {
  readonly #name: string | undefined;
  readonly #requests: FrameRequests;
  readonly #callback: Callback;
  readonly #fail: ErrorHandler<Frame>;
  readonly #signal: AbortSignal | undefined;
  readonly #snap: (typeof SNAPS)[number];
  readonly #caps: RateCaps;
  readonly #schedule: FrameSchedule;
  readonly #log: FrameLog;
  /** The latest frame. */
  readonly #record = blankRecord();
  readonly #refresh = new RefreshEstimator();
  #state: 'running' | 'paused' | 'stopped' = 'paused';
  #request: number | undefined;
  /** The time of the last animation frame, whether or not it was let through. */
  #lastTime = -Infinity;
  /** Whether there was a pause since then. */
  #wasPaused = false;
  /** With `snap`, how far the steps so far fall short of the time that has passed. */
  #carryMs = 0;
  #awaiting = false;

  /** @internal */
  constructor(options: AnimationFrameOptions, callback: Callback) {
    const known = ['fps', 'snap', 'source', 'name', 'statsWindow', 'signal', 'onError'] as const;
    const { fps, snap = 'none', name, onError } = checkOptions(options, known);
    if (name !== undefined && typeof name !== 'string') throw typeError('name', 'a string', name);
    this.#name = name;
    this.#caps = new RateCaps(parseRate('fps', fps));
    this.#snap = checkChoice('snap', snap, SNAPS);
    this.#log = new FrameLog(checkWindow('statsWindow', options.statsWindow));
    this.#signal = checkSignal(options.signal);
    this.#fail = handleOrStop(checkOptionalFunction('onError', onError), this.#halt);
    this.#callback = checkFunction('callback', callback);
    this.#requests = requestsOf(options.source);
    this.#schedule = new FrameSchedule(this.#caps.effective);
    if (!this.#signal?.aborted) this.resume();
    watchAbort(this.#signal, this.#halt);
  }

  get [Symbol.toStringTag](): string {
    return 'AnimationFrameLimiter';
  }

  get name(): string | undefined {
    return this.#name;
  }

  get state(): 'running' | 'paused' | 'stopped' {
    return this.#state;
  }

  /** The requested rate. */
  get fps(): number {
    return this.#caps.requested.fps;
  }

  set fps(rate: Rate) {
    this.#caps.request(parseRate('fps', rate));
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

  /** Holds frames back until `resume()`. The paused time is in no delta. */
  pause(): void {
    if (this.#state !== 'running') return;
    this.#state = 'paused';
    this.#wasPaused = true;
    if (this.#request === undefined || !this.#requests.cancel) return;
    this.#requests.cancel(this.#request);
    this.#request = undefined;
  }

  /** The next frame comes after the time that was left at `pause()`, to the nearest refresh. */
  resume(): void {
    if (this.#state !== 'paused') return;
    this.#request ??= this.#requests.request(this.#onAnimationFrame);
    this.#state = 'running';
  }

  /** Stops the loop for good. It is safe to call it again. */
  stop(): void {
    this.pause();
    this.#state = 'stopped';
    unwatchAbort(this.#signal, this.#halt);
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  stats(): Stats {
    return this.#log.stats();
  }

  /** The totals of `stats()`, in constant time. */
  counts(): Counts {
    return this.#log.counts();
  }

  readonly #halt = (): void => this.stop();

  readonly #onAnimationFrame = (timestamp: number, detail?: unknown): void => {
    this.#request = undefined;
    if (this.#state !== 'running') return;
    this.#request = this.#requests.request(this.#onAnimationFrame);
    const time = Math.max(timestamp, this.#lastTime);
    const gapMs = time - this.#lastTime;
    this.#lastTime = time;

    if (!this.#schedule.started) this.#schedule.start(time, true);
    else if (this.#wasPaused) this.#leaveOutPause(time, gapMs);
    this.#wasPaused = false;
    if (gapMs <= HIDDEN_MS) this.#measure(gapMs);

    if (this.#awaiting || time + this.#toleranceMs(time) < this.#schedule.nextDeadline) return;
    this.#deliver(this.#release(time, gapMs), detail);
  };

  /**
   * Cuts a pause out of the schedule. On average `pause()` and `resume()` each come halfway through
   * a refresh, so one refresh of the gap counts as time played.
   */
  #leaveOutPause(time: number, gapMs: number): void {
    const refreshMs = this.#refresh.periodMs || SLOWEST_REFRESH_MS;
    if (gapMs <= MISSED_REFRESH * refreshMs) return;
    const playedMs = Math.min(refreshMs, this.#schedule.rate.periodMs || refreshMs);
    this.#schedule.leaveOut(time - gapMs, time - playedMs);
  }

  #measure(gapMs: number): void {
    const beforeMs = this.#refresh.periodMs;
    this.#refresh.add(gapMs);
    if (this.#refresh.periodMs !== beforeMs) this.#applyRate();
  }

  /** How early a frame may be: the animation frame nearest to a deadline serves it. */
  #toleranceMs(time: number): number {
    const { periodMs: refreshMs, noiseMs } = this.#refresh;
    const { periodMs } = this.#schedule.rate;
    const halfMs = Math.min(refreshMs, periodMs) / 2;
    // With a deadline midway between two refreshes, noise would pick now one and now the other.
    // So a frame that would cut the usual gap short has to be nearer by more than the noise.
    const refreshes = nearestRefreshes(time - this.#record.time, refreshMs);
    return refreshes < Math.round(periodMs / refreshMs)
      ? Math.max(0, halfMs - 2 * noiseMs)
      : halfMs;
  }

  #release(time: number, gapMs: number): Frame {
    const frame = this.#schedule.draft(this.#record);
    this.#schedule.release(frame, time, time, false);
    if (this.#snap !== 'none') {
      // A grid of estimated refreshes would drift off the real ones.
      this.#schedule.restart(time);
      frame.stepMs = this.#wholeRefreshesMs(frame.deltaMs);
      frame.deadline = time - this.#carryMs;
    } else if (gapMs > HIDDEN_MS && frame.skipped > 0) {
      // The window was hidden. Its old schedule could have the next frame due at once, so it
      // restarts.
      this.#schedule.restart(time);
      frame.stepMs += time - frame.deadline;
      frame.deadline = time;
    }
    const refreshMs = this.#refresh.periodMs;
    const missed = gapMs > MISSED_REFRESH * refreshMs && frame.latenessMs > refreshMs / 2;
    // The schedule takes a wait for the nearest refresh for a miss. Only a lost refresh is one.
    frame.miss = missed ? 'blocked' : null;
    frame.plannedMs = this.#schedule.rate.periodMs;
    this.#log.add(frame);
    return copyFrame(frame);
  }

  /** Rounds a delta to whole refreshes, for as long as that keeps the steps with real time. */
  #wholeRefreshesMs(deltaMs: number): number {
    const refreshMs = this.#refresh.periodMs;
    const owedMs = this.#carryMs + deltaMs;
    const limitMs = maxDriftMs(refreshMs);
    const correction =
      Math.abs(this.#carryMs) > limitMs / 2 ? Math.sign(this.#carryMs) * DRIFT_CORRECTION : 0;
    const wholeMs = nearestRefreshes(deltaMs, refreshMs) * refreshMs * (1 + correction);
    const keepsTime = deltaMs > 0 && wholeMs > 0 && Math.abs(owedMs - wholeMs) <= limitMs;
    const stepMs = keepsTime ? wholeMs : settlingStepMs(deltaMs, this.#carryMs);
    this.#carryMs = owedMs - stepMs;
    return stepMs;
  }

  #deliver(frame: Frame, detail: unknown): void {
    const callback = this.#callback;
    const pending = guardedCall(() => callback(frame, detail), frame, this.#fail);
    this.#awaiting = pending !== undefined;
    pending?.then(() => {
      this.#awaiting = false;
    });
  }

  #applyRate(): void {
    const rate = snapRate(this.#caps.effective, this.#refresh.periodMs, this.#snap);
    this.#schedule.setRate(rate, Math.max(0, this.#lastTime));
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
