import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Backend, BackendInfo, ThreadPriority } from '../../lib/wait/backend';

export interface Script {
  /** When a sleep that begins at `now` and asks for `time` really ends. */
  wakeFor?: (time: number, now: number) => number;
  /** The tick that the OS claims. */
  resolutionMs?: number;
  /** The priorities that can be had. */
  levels?: ThreadPriority[];
}

/** A scripted OS on simulated time, for the timer models and the tests. */
export class ScriptedBackend implements Backend {
  time = 0;
  spunMs = 0;
  workedMs = 0;
  wakes = 0;
  /** What it reports as the thread's total wait for a core. */
  waitedForCoreMs = 0;
  longestCallMs = 0;
  alive = false;
  wakeTime: number | undefined;
  listener = (): void => {};
  readonly #script: Required<Script>;

  constructor({ wakeFor = (time) => time, resolutionMs = 0, levels = ['normal'] }: Script = {}) {
    this.#script = { wakeFor, resolutionMs, levels };
  }

  readonly now = (): number => this.time;
  readonly busyMs = (): number => this.workedMs + this.spunMs;
  readonly idle = this;
  readonly coreWaitMs = (): number => this.waitedForCoreMs;

  get idleTime(): number {
    return this.time - this.busyMs();
  }

  work(ms: number): void {
    this.time += ms;
    this.workedMs += ms;
  }

  sleepUntil(time: number): void {
    this.longestCallMs = Math.max(this.longestCallMs, time - this.time);
    this.time = Math.max(this.time, this.#script.wakeFor(time, this.time));
  }

  spinUntil(time: number): number {
    const ms = Math.max(0, time - this.time);
    this.longestCallMs = Math.max(this.longestCallMs, ms);
    this.spunMs += ms;
    this.time = Math.max(this.time, time);
    return this.time;
  }

  onWake(listener: () => void): void {
    this.listener = listener;
  }

  wakeAt(time: number, decoyTime?: number): void {
    const { wakeFor } = this.#script;
    const from = decoyTime === undefined ? this.time : wakeFor(decoyTime, this.time);
    this.wakeTime = time <= from ? from : wakeFor(time, from);
  }

  cancelWake(): void {
    this.wakeTime = undefined;
  }

  keepAlive(on: boolean): void {
    this.alive = on;
  }

  setPriority(level: ThreadPriority): { applied: boolean; reason: string | null } {
    const applied = this.#script.levels.includes(level);
    return { applied, reason: applied ? null : `no ${level}` };
  }

  info(): BackendInfo {
    const script = 'script';
    return {
      backend: 'js',
      clock: script,
      timer: script,
      waker: script,
      spin: script,
      resolutionMs: this.#script.resolutionMs,
      addonPath: null,
      fallbackReason: null,
    };
  }

  /** Delivers every wake that comes within `ms`, each on a real turn of the event loop. */
  async runFor(ms: number): Promise<void> {
    const end = this.time + ms;
    await nextTurn();
    while (this.wakeTime !== undefined && this.wakeTime <= end) {
      this.time = Math.max(this.time, this.wakeTime);
      this.wakeTime = undefined;
      this.wakes += 1;
      this.listener();
      await nextTurn();
    }
    this.time = Math.max(this.time, end);
  }
}
