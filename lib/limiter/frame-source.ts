import type { Clock, WaitHandle, WaitOptions, WaitReport } from '../core/clock';
import { blankFrame, copyFrame, type Frame } from '../core/frame';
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
  #receiver: (() => void) | undefined;
  #report: WaitReport | undefined;
  #handle: WaitHandle | undefined;
  #waitBegan = 0;
  /** A frame is logged after the user's code has had it, to keep the way there short. */
  #unlogged = false;
  #spunMs = 0;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#clock = settings.clock;
    this.#waitOptions = { spinMs: settings.spinMs, callerFinishes: true };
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

  /** Has `receiver` called, on a later turn of the event loop, when it should `take()` a frame. */
  request(receiver: () => void): void {
    if (!this.#paused) this.#arm();
    this.#receiver = receiver;
  }

  cancel(): void {
    this.#disarm();
    this.#receiver = undefined;
  }

  takeSync(): Frame {
    const deadline = this.#beginWait();
    this.#report = this.#clock.sleepUntilSync(deadline, this.#waitOptions) ?? undefined;
    return this.take();
  }

  /**
   * Spins out the last of the wait, and releases the frame. Call it right before the user's code.
   *
   * A sleep leaves the CPU's caches cold, and code then runs a hundred times slower, and unevenly.
   * So the release is rehearsed once before the spin, through the very same instructions.
   */
  take(): Frame {
    const schedule = this.#schedule;
    const report = this.#report;
    this.#report = undefined;
    this.#unlogged = true;
    // Allocated before the spin: a fresh page of the heap costs a fault, 25 µs in a VM.
    const frame = blankFrame();
    let rehearsal = this.#clock.now() < schedule.nextDeadline;
    if (!rehearsal) report?.finish?.();
    for (; ; rehearsal = false) {
      const time = rehearsal ? schedule.nextDeadline : this.#clock.now();
      copyFrame(schedule.preview(time, this.#waitBegan, report?.blocked ?? false), frame);
      this.#spunMs = report?.spunMs ?? 0;
      if (!rehearsal) {
        schedule.commit();
        return frame;
      }
      report?.finish?.();
    }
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
    this.#report = report;
    receiver?.();
  };

  #flush(): void {
    if (!this.#unlogged) return;
    this.#unlogged = false;
    const { frame, rate, miss } = this.#schedule;
    this.#log.add(frame, rate.periodMs, miss, this.#spunMs);
  }
}
