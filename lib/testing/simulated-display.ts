import {
  checkInteger,
  checkNumber,
  checkOptions,
  checkOrigin,
  checkTime,
  MAX_TIME_MS,
} from '../base/check';
import { Grid } from '../schedule/grid';
import { parseFiniteRate, type Rate } from '../schedule/rate';
import { type Clock, checkClock } from '../wait/clock';

export interface SimulatedDisplayOptions {
  /** A `VirtualClock`, or the clock that the loop under test runs on. */
  clock: Clock;
  /** Refreshes per second. The default is 60. */
  refreshRate?: Rate | undefined;
  /** The time of any one vblank. The default is 0. */
  origin?: number | undefined;
  /** Frames that can wait to be shown before `present` blocks. The default is 2. */
  queueDepth?: number | undefined;
  /** How long after a frame is shown `poll` reports it. The default is 0. */
  feedbackDelayMs?: number | undefined;
}

/** What the display reports of a frame that it has shown. */
export interface ShownFrame {
  id: number;
  at: number;
  readyAt: number;
}

/** Like a driver, it keeps only so much feedback for a host that never asks. */
const MAX_UNREAD = 1024;
const KEYS = ['clock', 'refreshRate', 'origin', 'queueDepth', 'feedbackDelayMs'] as const;

/** A display with vsync and a first-in, first-out queue, for testing frame pacing. */
export class SimulatedDisplay {
  readonly #clock: Clock;
  readonly #vblanks: Grid;
  readonly #queueDepth: number;
  readonly #feedbackDelayMs: number;
  /** The vblanks of the latest frames, oldest first. */
  readonly #queue: number[] = [];
  readonly #unread: ShownFrame[] = [];

  constructor(options: SimulatedDisplayOptions) {
    const {
      clock,
      refreshRate = 60,
      origin = 0,
      queueDepth = 2,
      feedbackDelayMs = 0,
    } = checkOptions(options, KEYS);
    this.#clock = checkClock(clock);
    const rate = parseFiniteRate('refreshRate', refreshRate);
    this.#vblanks = new Grid(rate, checkOrigin(origin));
    this.#queueDepth = checkInteger('queueDepth', queueDepth, 1, MAX_UNREAD);
    this.#feedbackDelayMs = checkNumber('feedbackDelayMs', feedbackDelayMs, 0);
  }

  get [Symbol.toStringTag](): string {
    return 'SimulatedDisplay';
  }

  /**
   * Queues a frame that is ready now, and blocks while the queue is full. It is shown at the first
   * free vblank ahead, but not before the one nearest to `presentAt`. Returns that time, which
   * only a test can know so soon.
   */
  present({
    id,
    presentAt = -MAX_TIME_MS,
  }: {
    id: number;
    presentAt?: number | undefined;
  }): number {
    checkInteger('id', id, 0);
    checkTime('presentAt', presentAt);
    const vblanks = this.#vblanks;
    const readyAt = this.#clock.now();
    const slot = Math.max(
      vblanks.slotAt(readyAt) + 1,
      vblanks.slotAt(presentAt + vblanks.rate.periodMs / 2),
      (this.#queue.at(-1) ?? -Infinity) + 1,
    );
    if (this.#queue.push(slot) > this.#queueDepth) {
      this.#clock.sleepUntilSync(vblanks.deadline(this.#queue.shift() as number));
    }
    const at = vblanks.deadline(slot);
    if (this.#unread.push({ id, at, readyAt }) > MAX_UNREAD) this.#unread.shift();
    return at;
  }

  /** The feedback that has arrived since the last call, as `DisplayPacer.presented` takes it. */
  poll(): ShownFrame[] {
    const now = this.#clock.now();
    const pending = this.#unread.findIndex(({ at }) => at + this.#feedbackDelayMs > now);
    return this.#unread.splice(0, pending < 0 ? this.#unread.length : pending);
  }
}
