import type { Clock, WaitHandle, WaitOptions, WaitReport } from '../core/clock';
import { copyFrame, type Frame } from '../core/frame';
import { FrameLog } from '../core/frame-log';
import { FrameSchedule } from '../core/frame-schedule';
import type { ExactRate } from '../core/rate';
import type { readLimiterOptions } from './limiter-options';

type Settings = ReturnType<typeof readLimiterOptions>;

/** Joins a schedule to a clock: waits for one frame at a time, and logs it. */
export class FrameSource {
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #waitOptions: WaitOptions;
  readonly #schedule: FrameSchedule;
  #log: FrameLog;

  #paused = false;
  #keepsAlive = true;
  #receiver: ((frame: Frame) => void) | undefined;
  #handle: WaitHandle | undefined;
  #waitBegan = 0;
  /** A frame is logged after the user's code has had it, to keep the way there short. */
  #unlogged = false;
  #spunMs = 0;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#clock = settings.clock;
    this.#waitOptions = { spinMs: settings.spinMs };
    this.#schedule = new FrameSchedule(settings.rate, settings.whenLate, settings.maxCatchUpMs);
    this.#log = new FrameLog(settings.statsWindow);
  }

  get paused(): boolean {
    return this.#paused;
  }

  get started(): boolean {
    return this.#schedule.started;
  }

  get keepsAlive(): boolean {
    return this.#keepsAlive;
  }

  set keepsAlive(on: boolean) {
    this.#keepsAlive = on;
    if (on) this.#handle?.ref();
    else this.#handle?.unref();
  }

  get log(): FrameLog {
    this.#flush();
    return this.#log;
  }

  resetLog(): void {
    this.#log = new FrameLog(this.log.capacity);
  }

  /** Has `receiver` called with the next frame, on a later turn of the event loop. */
  request(receiver: (frame: Frame) => void): void {
    if (!this.#paused) this.#arm();
    this.#receiver = receiver;
  }

  cancel(): void {
    this.#disarm();
    this.#receiver = undefined;
  }

  takeSync(): Frame {
    const deadline = this.#beginWait();
    return this.#release(this.#clock.sleepUntilSync(deadline, this.#waitOptions) ?? undefined);
  }

  setRate(rate: ExactRate): void {
    if (rate.periodMs === this.#schedule.rate.periodMs) return;
    // While paused, the old phase must survive for resume({ keepGrid: true }).
    this.#replan((now) => this.#schedule.setRate(rate, this.#paused ? -Infinity : now));
  }

  restart(): void {
    if (this.started) this.#replan((now) => this.#schedule.restart(now));
  }

  shift(ms: number): void {
    this.#replan(() => this.#schedule.shift(ms));
  }

  pause(): void {
    this.#paused = true;
    this.#disarm();
  }

  resume(keepGrid: boolean): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.#replan((now) => {
      if (!this.started) return;
      if (keepGrid) this.#schedule.rejoin(now);
      else this.#schedule.restart(now);
    });
  }

  /** Changes the schedule, and moves the wait in progress to match. */
  #replan(change: (now: number) => void): void {
    const now = this.#clock.now();
    this.#flush();
    this.#disarm();
    change(now);
    if (this.#receiver && !this.#paused) this.#arm(now);
  }

  #beginWait(now = this.#clock.now()): number {
    this.#waitBegan = now;
    this.#flush();
    if (!this.started) this.#schedule.start(now, this.#settings.immediate, this.#settings.origin);
    return this.#schedule.nextDeadline;
  }

  #arm(now?: number): void {
    this.#handle = this.#clock.schedule(this.#beginWait(now), this.#onDue, this.#waitOptions);
    if (!this.#keepsAlive) this.#handle.unref();
  }

  #disarm(): void {
    this.#handle?.cancel();
    this.#handle = undefined;
  }

  readonly #onDue = (report?: WaitReport): void => {
    const receiver = this.#receiver;
    this.#receiver = this.#handle = undefined;
    receiver?.(this.#release(report));
  };

  #release(report: WaitReport | undefined): Frame {
    this.#unlogged = true;
    this.#spunMs = report?.spunMs ?? 0;
    const blocked = report?.blocked ?? false;
    return copyFrame(this.#schedule.release(this.#clock.now(), this.#waitBegan, blocked));
  }

  #flush(): void {
    if (!this.#unlogged) return;
    this.#unlogged = false;
    const { frame, rate, miss } = this.#schedule;
    this.#log.add(frame, rate.periodMs, miss, this.#spunMs);
  }
}
