import { closeSync, openSync, readSync } from 'node:fs';
import { findCpuQuota } from '../../platform/node/cgroup';
import { coreWaitMs, SCHEDULER_TOTALS } from '../../platform/node/core-wait';
import { realNow } from '../../platform/node/real-now';
import type { Tables } from '../evidence';

/** A reading takes a few microseconds, so punctual frames take one only this often. */
const READ_EVERY_MS = 100;
/** The many frames that one stall makes late share their readings. */
const READ_AFTER_MISS_MS = 1;
/** A busy machine is read often, or an earlier wait for a core would seem part of a stall. */
const READ_WHEN_BUSY_MS = 2;
/** The machine counts as busy for `forMs` once a reading shows `waitMs` more of waiting. */
const BUSY = { waitMs: 5, forMs: 1000 };

function openSchedulerTotals(): number | undefined {
  try {
    return openSync(SCHEDULER_TOTALS, 'r');
  } catch {
    return undefined;
  }
}

/**
 * Records what the OS did to the thread. From inside, a thread that was stopped or kept off its
 * core in the middle of some work looks like slow work.
 */
export class OsWatch {
  readonly #tables: Tables;
  readonly #quota = findCpuQuota();
  readonly #totals = openSchedulerTotals();
  readonly knowsCoreWaits = this.#totals !== undefined;
  readonly #buffer = Buffer.alloc(64);
  #lastRead = 0;
  #lastWaitMs = NaN;
  #busyUntil = -Infinity;
  #isBusy = false;

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#read(realNow());
    // Until the first frame's reading shows otherwise, the machine may be busy.
    this.#isBusy = true;
    process.on('SIGCONT', this.#resumed);
  }

  /** On a busy machine, this tells a wait for a core inside a frame from one just before it. */
  beforeFrame(): void {
    if (this.#isBusy) this.afterFrame(realNow(), false);
  }

  afterFrame(now: number, missed: boolean): void {
    const everyMs = this.#isBusy ? READ_WHEN_BUSY_MS : READ_EVERY_MS;
    if (now - this.#lastRead > (missed ? READ_AFTER_MISS_MS : everyMs)) this.#read(now);
  }

  stop(): void {
    process.off('SIGCONT', this.#resumed);
    if (this.#totals !== undefined) closeSync(this.#totals);
  }

  readonly #resumed = (): void => {
    const now = realNow();
    this.#tables.resumes.add(null, [now]);
    this.#read(now);
  };

  #read(now: number): void {
    this.#lastRead = now;
    const waitMs = this.#coreWaitMs();
    if (waitMs - this.#lastWaitMs > BUSY.waitMs) this.#busyUntil = now + BUSY.forMs;
    this.#isBusy = now < this.#busyUntil;
    this.#lastWaitMs = waitMs;
    this.#tables.readings.add(null, [now, waitMs, this.#quota?.throttles() ?? NaN]);
  }

  #coreWaitMs(): number {
    if (this.#totals === undefined) return NaN;
    const length = readSync(this.#totals, this.#buffer, 0, this.#buffer.length, 0);
    return coreWaitMs(this.#buffer.toString('latin1', 0, length));
  }
}
