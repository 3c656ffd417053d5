import { performance } from 'node:perf_hooks';
import type { LoopEvent, LoopIdentity } from '../../loops/frame-channel';
import { waitsInLibuv } from '../../platform/node/busy-time';
import { realNow } from '../../platform/node/real-now';
import type { Timeline } from '../../wait/timeline';
import { type Loop, REAL_TIME, type Stuck } from '../evidence';

type Begin = Extract<LoopEvent, { stage: 'begin' }>;
/** A `DerivedTimeline`, known by its shape because it may come from another copy of the package. */
type Layer = Timeline & { base?: Layer; map?: { rate: number } };

/** A clock this close to `realNow()` is real time. Chromium coarsens its clock by less. */
const SAME_TIME_MS = 0.25;
const { nodeTiming } = performance;

/** What the recorder remembers of one loop between events. Times are on the loop's base clock. */
export class WatchedLoop {
  readonly loop: Loop;
  readonly base: Layer;
  readonly isReal: boolean;
  blocking = false;
  hasCallback = false;
  /** What `idleMs()` was when the latest frame began. */
  idleBefore: number;
  /** When the latest frame that has ended began. */
  lastStart = Infinity;
  /** Only a derived clock needs this. On any other, the frame's own `time` is its start. */
  #began: number | undefined;
  #ticksBefore = NaN;
  #droppedBefore: number;

  /** `bases` has the number of each base clock that the recorder has met, and gains this loop's. */
  constructor(
    readonly identity: LoopIdentity,
    public frame: Begin['frame'],
    id: number,
    bases: WeakMap<object, number>,
  ) {
    const { name, game, timeline } = identity;
    for (this.base = timeline; this.base.base; ) this.base = this.base.base;
    const [before, time] = [realNow(), this.base.now()];
    this.isReal = time > before - SAME_TIME_MS && time < realNow() + SAME_TIME_MS;
    const base = this.isReal ? REAL_TIME : (bases.get(this.base) ?? id);
    bases.set(this.base, base);
    this.loop = { id, name, base, isGame: game !== undefined };
    this.idleBefore = this.idleMs();
    this.#droppedBefore = game?.logic.droppedTicks ?? 0;
  }

  /** The base's milliseconds in one of the loop's own. A paused clock counts as running at 1. */
  get scale(): number {
    let scale = 1;
    for (let layer: Layer = this.identity.timeline; layer.base; layer = layer.base)
      scale /= layer.map?.rate || 1;
    return scale;
  }

  get isDerived(): boolean {
    return this.identity.timeline !== this.base;
  }

  get began(): number {
    return this.#began ?? this.frame.time;
  }

  get periodMs(): number {
    return this.frame.stepMs / (this.frame.skipped + 1);
  }

  /** The thread's idle time so far. It adds the hold before each deadline, which libuv calls busy. */
  idleMs(): number {
    return (waitsInLibuv ? nodeTiming.idleTime : 0) + (this.base.gaps?.heldMs ?? 0);
  }

  /** Copies the event's fields, because keeping the event would lengthen each garbage collection. */
  begin({ frame, blocking, hasCallback, loop: { game } }: Begin): void {
    if (game) this.#ticksBefore = game.ticksRun;
    this.frame = frame;
    this.blocking = blocking;
    this.hasCallback = hasCallback === true;
    this.#began = this.isDerived ? this.base.now() : undefined;
    this.idleBefore = this.idleMs();
  }

  /** Notes that the frame that began at `start` has ended, and returns the ticks that it dropped. */
  end(start: number): number {
    const before = this.#droppedBefore;
    this.#droppedBefore = this.identity.game?.logic.droppedTicks ?? 0;
    this.lastStart = start;
    return this.#droppedBefore - before;
  }

  /** Fills the last two columns of the row that ends at `rowEnd`, for `ticksAt` to read. */
  writeTicks(values: Float64Array, rowEnd: number): void {
    const { game } = this.identity;
    values[rowEnd - 2] = game ? game.tick : 0;
    values[rowEnd - 1] = game ? game.ticksRun - this.#ticksBefore || 0 : 0;
  }

  /** Describes the frame that is under way. */
  asStuck(): Stuck {
    const { loop, frame, hasCallback, identity } = this;
    const tick =
      Number(identity.game?.ticksRun) > this.#ticksBefore ? identity.game?.tick : undefined;
    return { loop, count: frame.count, tick, forMs: this.base.now() - this.began, hasCallback };
  }
}
