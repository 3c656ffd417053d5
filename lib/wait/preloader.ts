import type { DeadlineHeap } from './deadline-heap';
import type { Wait } from './timeline';

/** The memory of this many loops still fits into a core's own cache. */
const MOST_PRELOADED = 512;
/**
 * Only waits that are due this soon after the first are read. In a longer backlog, the heap could
 * list waits whose turn is still far off.
 */
const LOOK_AHEAD_MS = 0.75;
const places = new Int32Array(MOST_PRELOADED);
/** What is read is stored here, because the compiler would drop a read whose value is not used. */
const sink = new Float64Array(1);

/**
 * Thousands of loops do not fit into the CPU's caches, so a frame would wait for each part of its
 * loop to be fetched in turn. This reads the next waits in one tight pass, where the fetches overlap.
 */
export class Preloader {
  /** How many of the waits that were read are still to be served. */
  private ready = 0;

  constructor(
    private readonly waits: Pick<DeadlineHeap<Wait>, 'firstTime' | 'placesUntil' | 'entryAt'>,
  ) {}

  /**
   * Call it before each wait is served. Once the waits that were read have all been served, it
   * reads the next ones that are due by `now`.
   */
  beforeWait(now: number): void {
    if (--this.ready > 0) return;
    const { waits } = this;
    this.ready = waits.placesUntil(Math.min(now, waits.firstTime + LOOK_AHEAD_MS), places);
    for (let n = 0; n < this.ready; n++) {
      sink[0] = waits.entryAt(places[n] as number)?.touch?.() ?? 0;
    }
  }
}
