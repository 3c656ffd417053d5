import { closeSync, openSync, readSync } from 'node:fs';
import { findCpuQuota } from '../../backend/cgroup';
import { coreWaitMs, SCHEDULER_TOTALS } from '../../backend/core-wait';
import { realNow } from '../../host/real-now';
import type { Tables } from '../evidence';

/** A reading takes a few microseconds, so punctual frames take one only this often. */
const READ_EVERY_MS = 100;
/** The many frames that one stall makes late share their readings. */
const READ_AFTER_MISS_MS = 1;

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
  readonly #buffer = Buffer.alloc(64);
  #lastRead = 0;

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#read(realNow());
    process.on('SIGCONT', this.#resumed);
  }

  get knowsCoreWaits(): boolean {
    return this.#totals !== undefined;
  }

  afterFrame(now: number, missed: boolean): void {
    if (now - this.#lastRead > (missed ? READ_AFTER_MISS_MS : READ_EVERY_MS)) this.#read(now);
  }

  stop(): void {
    process.off('SIGCONT', this.#resumed);
    if (this.#totals !== undefined) closeSync(this.#totals);
  }

  readonly #resumed = (): void => this.#tables.resumes.add(null, [realNow()]);

  #read(now: number): void {
    this.#lastRead = now;
    this.#tables.readings.add(null, [now, this.#coreWaitMs(), this.#quota?.throttles() ?? NaN]);
  }

  #coreWaitMs(): number {
    if (this.#totals === undefined) return NaN;
    const length = readSync(this.#totals, this.#buffer, 0, this.#buffer.length, 0);
    return coreWaitMs(this.#buffer.toString('latin1', 0, length));
  }
}
