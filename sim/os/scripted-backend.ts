import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Backend, BackendInfo, ThreadPriority } from '../../lib/platform/backend-types';

export interface Script {
  /** When a sleep that begins at `now` and asks for `time` really ends. */
  wakeFor?: (time: number, now: number) => number;
  /** The tick that the OS claims. */
  resolutionMs?: number;
  /** The priorities that can be had. */
  levels?: ThreadPriority[];
  /** False for a host such as Electron, which gives no call after a batch of handlers. */
  seesBatches?: boolean;
}

interface Handler {
  arrives: number;
  run(): void;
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
  /** Each blocking sleep, for a test that sets this to a list. */
  sleeps: { from: number; until: number }[] | undefined;
  readonly canHold = true;
  readonly wakesInBatch = true;
  readonly afterBatch: Backend['afterBatch'];
  readonly #script: Required<Omit<Script, 'seesBatches'>>;
  /** The program's other work, in order of arrival. */
  readonly #handlers: Handler[] = [];
  readonly #immediates: (() => void)[] = [];
  #onBatchEnd: (() => void) | undefined;
  #blockedMs = 0;

  constructor(script: Script = {}) {
    const { wakeFor = (time) => time, resolutionMs = 0, levels = ['normal'] } = script;
    this.#script = { wakeFor, resolutionMs, levels };
    this.afterBatch = script.seesBatches === false ? undefined : this.#afterBatch;
  }

  readonly now = (): number => this.time;
  readonly busyMs = (): number => this.workedMs + this.spunMs;
  readonly idle = this;
  readonly coreWaitMs = (): number => this.waitedForCoreMs;

  get idleTime(): number {
    // As in Node, a blocking sleep is no idle time of the event loop's.
    return this.time - this.busyMs() - this.#blockedMs;
  }

  work(ms: number): void {
    this.time += ms;
    this.workedMs += ms;
  }

  /** Has the event loop call `run` once a message has arrived at `arrives`. */
  deliver(arrives: number, run: () => void): void {
    const place = this.#handlers.findLastIndex((handler) => handler.arrives <= arrives) + 1;
    this.#handlers.splice(place, 0, { arrives, run });
  }

  /** Has the event loop call `run` after its next batch of handlers, and not idle before that. */
  setImmediate(run: () => void): void {
    this.#immediates.push(run);
  }

  sleepUntil(time: number): void {
    this.longestCallMs = Math.max(this.longestCallMs, time - this.time);
    const from = this.time;
    this.time = Math.max(from, this.#script.wakeFor(time, from));
    this.#blockedMs += this.time - from;
    this.sleeps?.push({ from, until: this.time });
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

  /**
   * Runs the event loop for `ms`. Each pass runs all that was ready as it began, with the wake behind
   * the handlers, as Linux orders them. A wake is followed by a real turn of the event loop.
   */
  async runFor(ms: number): Promise<void> {
    const end = this.time + ms;
    const handlers = this.#handlers;
    await nextTurn();
    for (;;) {
      const event = Math.min(this.wakeTime ?? Infinity, handlers[0]?.arrives ?? Infinity);
      const next = this.#immediates.length > 0 ? Math.min(this.time, event) : event;
      if (next > end) break;
      const began = Math.max(this.time, next);
      const waiting = handlers.findIndex(({ arrives }) => arrives > began);
      this.time = began;
      for (const { run } of handlers.splice(0, waiting < 0 ? handlers.length : waiting)) run();
      if (this.wakeTime !== undefined && this.wakeTime <= began) {
        this.wakeTime = undefined;
        this.wakes += 1;
        this.listener();
        await nextTurn();
      }
      for (const run of this.#immediates.splice(0)) {
        run();
        await nextTurn();
      }
      if (this.#onBatchEnd) await this.#endBatch();
    }
    if (this.time >= end) return;
    this.time = end;
    // Whatever the caller does next has ended the event loop's wait.
    await this.#endBatch();
  }

  async #endBatch(): Promise<void> {
    const listener = this.#onBatchEnd;
    this.#onBatchEnd = undefined;
    listener?.();
    await nextTurn();
  }

  #afterBatch(listener: () => void): () => void {
    this.#onBatchEnd = listener;
    return () => {
      this.#onBatchEnd = undefined;
    };
  }
}
