// How many frames a loop keeps when it is given no `statsWindow`. A full window takes 194 kB, so
// thousands of loops cannot each have one.

import { DEFAULT_WINDOW, type WindowSource } from '../stats/frame-log';
import type { Timeline } from '../wait/timeline';

/** The first 200 loops take 39 MB in all, the next 1,800 take 22 MB, and each further one 3 kB. */
function windowAmong(loops: number): number {
  if (loops <= 200) return DEFAULT_WINDOW;
  return loops <= 2000 ? 256 : 64;
}

/** Counts the loops with a default window that have started on one clock, and have not stopped. */
class Census {
  #loops = 0;

  get loops(): number {
    return this.#loops;
  }

  change(by: 1 | -1): void {
    this.#loops += by;
  }
}

/** Each test clock has its own count, so that one test cannot shorten the windows of another. */
const censuses = new WeakMap<Timeline, Census>();
/** A loop that is paused, or between two waits, can be dropped without ever being stopped. */
const dropped = new FinalizationRegistry<Census>((census) => census.change(-1));

/** A timeline that may be derived from another, its `base`. */
type Layer = Timeline & { readonly base?: Layer };

/** Loops on a derived clock count with its base clock, since each loop may have its own. */
function censusOf(timeline: Layer): Census {
  if (timeline.base) return censusOf(timeline.base);
  if (!censuses.has(timeline)) censuses.set(timeline, new Census());
  return censuses.get(timeline) as Census;
}

/** Counts one loop in, and gives its window's size. The log grows to that, but never shrinks. */
export class DefaultWindow implements WindowSource {
  readonly #census: Census;

  constructor(timeline: Timeline) {
    this.#census = censusOf(timeline);
    this.#census.change(1);
    dropped.register(this, this.#census, this);
  }

  frames(): number {
    return windowAmong(this.#census.loops);
  }

  /** The loop has stopped. A second call does nothing. */
  leave(): void {
    if (dropped.unregister(this)) this.#census.change(-1);
  }
}
