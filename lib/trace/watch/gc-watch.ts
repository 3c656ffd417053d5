import {
  constants,
  type PerformanceEntry,
  PerformanceObserver,
  performance,
} from 'node:perf_hooks';
import { GCProfiler } from 'node:v8';
import { runsOnLibuv } from '../../platform/node/busy-time';
import { realNow } from '../../platform/node/real-now';
import type { Tables } from '../evidence';
import type { Collection } from '../types';

const BY_NUMBER = new Map<number | undefined, Collection>([
  [constants.NODE_PERFORMANCE_GC_MAJOR, 'major'],
  [constants.NODE_PERFORMANCE_GC_INCREMENTAL, 'incremental'],
  [constants.NODE_PERFORMANCE_GC_WEAKCB, 'weak'],
]);
const BY_NAME = new Map<string, Collection>([
  ['MarkSweepCompact', 'major'],
  ['IncrementalMarking', 'incremental'],
  ['ProcessWeakCallbacks', 'weak'],
]);
/** V8's list holds some kilobytes for each collection, so it is emptied this often. */
const EMPTY_EVERY_MS = 250;

export const canWatchGc = runsOnLibuv;

/**
 * Records garbage collections. Node's performance entries give their times, but arrive through the
 * event loop. So for a blocking loop it reads V8's own list, which has lengths but no times.
 */
export class GcWatch {
  readonly #pauses: Tables['pauses'];
  readonly #observer = new PerformanceObserver((list) => this.#addEntries(list.getEntries()));
  /** Converts Node's times to ours. They differ in an Electron renderer, which uses the page's. */
  readonly #offsetMs = -performance.now() + realNow();
  #list: GCProfiler | undefined;
  #listBegan = 0;
  #longestFrameMs = 0;

  constructor(pauses: Tables['pauses']) {
    this.#pauses = pauses;
    this.#observer.observe({ type: 'gc' });
  }

  afterAsyncFrame(): void {
    if (!this.#list) return;
    this.#list.stop();
    this.#list = undefined;
    this.#observer.observe({ type: 'gc' });
  }

  afterBlockingFrame(start: number, end: number, ranLong: boolean): void {
    if (!this.#list) {
      this.stop();
      this.#startList(end);
    } else if (ranLong || end - this.#listBegan > EMPTY_EVERY_MS) {
      // The list has no times, but a collection longer than all earlier frames is in this one.
      const inFrame = this.#list
        .stop()
        .statistics.map(({ gcType, cost }) => ({ gcType, ms: cost / 1000 }))
        .filter(({ ms }) => ms > this.#longestFrameMs);
      let at = Math.max(start, end - inFrame.reduce((sum, { ms }) => sum + ms, 0));
      for (const { gcType, ms } of inFrame) {
        this.#pauses.add(BY_NAME.get(gcType) ?? 'minor', [at, at + ms]);
        at += ms;
      }
      this.#startList(end);
    } else {
      this.#longestFrameMs = Math.max(this.#longestFrameMs, end - start);
    }
  }

  /** Takes the entries that Node has not yet delivered. */
  collect(): void {
    // Node 20 has takeRecords(), though its types do not.
    const observer = this.#observer as unknown as { takeRecords(): PerformanceEntry[] };
    this.#addEntries(observer.takeRecords());
  }

  stop(): void {
    this.collect();
    this.#observer.disconnect();
    this.#list?.stop();
    this.#list = undefined;
  }

  #startList(now: number): void {
    this.#list = new GCProfiler();
    this.#list.start();
    this.#listBegan = now;
    this.#longestFrameMs = 0;
  }

  #addEntries(entries: PerformanceEntry[]): void {
    for (const entry of entries) {
      const { kind } = (entry as { detail?: { kind?: number } }).detail ?? {};
      const start = entry.startTime + this.#offsetMs;
      this.#pauses.add(BY_NUMBER.get(kind) ?? 'minor', [start, start + entry.duration]);
    }
  }
}
