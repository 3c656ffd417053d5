import { performance } from 'node:perf_hooks';
import type { LoopIdentity } from '../../loops/frame-channel';
import { waitsInLibuv } from '../../platform/node/busy-time';
import { realNow } from '../../platform/node/real-now';
import type { Timeline } from '../../wait/timeline';

/** A `DerivedTimeline`, known by its shape, because it may be of another copy of the package. */
type Layer = Timeline & { base?: Layer; map?: { rate: number } };

/** Chromium coarsens its clock by less than this. */
const SAME_TIME_MS = 0.25;
const { nodeTiming } = performance;

/** Relates a loop's own time to that of its base: the clock at the bottom of its stack. */
export class LoopClock {
  /** One object for all the loops that are known to share the base. */
  readonly baseKey: object;
  readonly isReal: boolean;
  readonly #own: Layer;
  readonly #base: Layer;

  constructor({ timeline }: LoopIdentity) {
    let base: Layer = timeline;
    while (base.base) base = base.base;
    this.#own = timeline;
    this.#base = base;
    this.baseKey = base;
    const before = realNow();
    const time = base.now();
    this.isReal = time > before - SAME_TIME_MS && time < realNow() + SAME_TIME_MS;
  }

  /** The base's milliseconds in one of the loop's own. A paused clock counts as running at 1. */
  get scale(): number {
    let scale = 1;
    for (let layer = this.#own; layer.base; layer = layer.base) scale /= layer.map?.rate || 1;
    return scale;
  }

  get isDerived(): boolean {
    return this.#own !== this.#base;
  }

  /** A running total of idle time. To libuv, a thread that sleeps before a deadline is busy. */
  idleMs(): number {
    return (waitsInLibuv ? nodeTiming.idleTime : 0) + (this.#base.gaps?.heldMs ?? 0);
  }

  baseNow(): number {
    return this.#base.now();
  }

  /** The base's time, for a caller that has just read `ownNow` from the loop's clock. */
  baseNowAt(ownNow: number): number {
    return this.isDerived ? this.#base.now() : ownNow;
  }
}
