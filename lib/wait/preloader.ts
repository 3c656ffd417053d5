import type { DeadlineHeap } from './deadline-heap';
import type { Wait } from './timeline';

/** What this many loops touch fits a core's own cache. */
const MOST_PRELOADED = 512;
/** In a longer backlog, the waits that were read might not be the next ones. */
const LOOK_AHEAD_MS = 0.75;
const places = new Int32Array(MOST_PRELOADED);
/** The compiler would drop a read whose value goes nowhere. */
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

  /** One more wait is about to be served. Those that are due by `now` will follow it. */
  beforeWait(now: number): void {
    if (--this.ready > 0) return;
    const { waits } = this;
    this.ready = waits.placesUntil(Math.min(now, waits.firstTime + LOOK_AHEAD_MS), places);
    for (let n = 0; n < this.ready; n++) {
      sink[0] = waits.entryAt(places[n] as number)?.touch?.() ?? 0;
    }
  }
}
