import type { SpinMs } from '../core/clock';
import { DeadlineHeap } from '../core/deadline-heap';
import { stateError } from '../core/errors';
import { type Timeline, Wait } from '../wait/timeline';
import type { TimeMap } from './time-map';

/** Up to this many lanes are kept while empty, so that a loop does not make one for each frame. */
const KEPT_LANES = 4;

/**
 * A timeline that runs on another. It keeps its waits in its own time, where a change of speed
 * moves none of them. Only the first wait of each lane has a stand-in on the base, so that is all
 * that a change has to move.
 */
export class DerivedTimeline implements Timeline {
  readonly base: Timeline;
  readonly #lanes = new Map<SpinMs, Lane>();
  /** The waits that a jump concerns. Any other simply keeps its time. */
  readonly #movedByJumps = new Set<Wait>();
  #map: TimeMap;
  #ownJumps = 0;
  #jumpsFollowed: number;

  constructor(base: Timeline, map: TimeMap) {
    this.base = base;
    this.#map = map;
    this.#jumpsFollowed = base.jumps;
  }

  get jumps(): number {
    return this.#ownJumps + this.base.jumps;
  }

  get map(): TimeMap {
    return this.#map;
  }

  /** Goes on by a map that begins at the present time. */
  steer(map: TimeMap): void {
    this.#map = map;
    this.followJumps();
    for (const lane of this.#lanes.values()) lane.aim();
  }

  /** Goes on by a map that begins at another time. */
  jump(map: TimeMap): void {
    this.#ownJumps += 1;
    this.steer(map);
  }

  now(): number {
    return this.#map.fromBase(this.base.now());
  }

  add(wait: Wait): void {
    let lane = this.#lanes.get(wait.spinMs);
    if (!lane) {
      lane = new Lane(wait.spinMs, this);
      this.#lanes.set(wait.spinMs, lane);
    }
    lane.put(wait);
    if (wait.aheadMs < 0 || wait.jumped !== Wait.prototype.jumped) this.#movedByJumps.add(wait);
    try {
      lane.aim();
    } catch (error) {
      this.remove(wait);
      throw error;
    }
  }

  remove(wait: Wait): void {
    this.#take(wait)?.aim();
  }

  keepAlive(wait: Wait, on: boolean): void {
    (wait.handle as Lane | undefined)?.countAlive(Number(on) - Number(wait.keepsAlive));
    wait.keepsAlive = on;
  }

  block(wait: Wait): void {
    const standIn = new BlockingStandIn(wait);
    let map: TimeMap;
    // A user's base clock can run code while it sleeps, and that code can steer this one.
    do {
      map = this.#map;
      if (map.rate === 0) throw stateError('A blocking wait cannot end while its clock is paused');
      this.base.block(standFor(standIn, wait, map));
    } while (map !== this.#map && this.now() < wait.deadline);
    wait.fire(this.#map.fromBase(standIn.time), standIn.spunMs, standIn.blocked);
  }

  /** Tells the waits of any jump that they have not heard of, here or below. */
  followJumps(): void {
    if (this.#jumpsFollowed === this.jumps) return;
    this.#jumpsFollowed = this.jumps;
    for (const wait of [...this.#movedByJumps]) {
      // Telling one wait can take another off the timeline.
      if (!this.#movedByJumps.has(wait)) continue;
      if (wait.aheadMs < 0) {
        // It was ranked by the time at which it was asked for, and that time is now meaningless.
        this.remove(wait);
        wait.aheadMs = 0;
        this.add(wait);
      }
      wait.jumped();
    }
  }

  /**
   * Takes out the wait to fire, now that the first of `lane` is due. That may be another lane's:
   * a base need not keep the order of stand-ins that are all overdue.
   */
  takeDue(lane: Lane): Wait {
    let due = lane.waits.first as Wait;
    if (this.#lanes.size > 1) {
      for (const { waits } of this.#lanes.values()) {
        if (waits.first && goesBefore(waits.first, due)) due = waits.first;
      }
    }
    const from = this.#take(due);
    if (from !== lane) from?.aim();
    return due;
  }

  /** Returns the lane that the wait was in. */
  #take(wait: Wait): Lane | undefined {
    const lane = wait.handle as Lane | undefined;
    if (!lane) return undefined;
    lane.take(wait);
    this.#movedByJumps.delete(wait);
    if (lane.waits.size === 0 && this.#lanes.size > KEPT_LANES) this.#lanes.delete(lane.spinMs);
    return lane;
  }
}

function goesBefore(wait: Wait, other: Wait): boolean {
  if (wait.deadline > other.deadline) return false;
  return wait.rank < other.rank || (wait.rank === other.rank && wait.order < other.order);
}

/** Gives a stand-in the place on the base that `wait` would have there. */
function standFor(standIn: Wait, wait: Wait, map: TimeMap): Wait {
  standIn.deadline = Math.min(map.toBase(wait.deadline), Number.MAX_VALUE);
  standIn.aheadMs = map.rate === 0 ? 0 : wait.aheadMs / map.rate;
  standIn.order = wait.order;
  return standIn;
}

/** The waits that have one `spinMs`. It is itself the stand-in for the first of them. */
class Lane extends Wait {
  readonly waits = new DeadlineHeap<Wait>();
  readonly #timeline: DerivedTimeline;
  #keepingAlive = 0;
  /** The ticket of the wait that it stands in for, or 0 while it is not on the base. */
  #aimedAt = 0;
  #aimedBy: TimeMap | undefined;
  #due: Wait | undefined;

  constructor(spinMs: SpinMs, timeline: DerivedTimeline) {
    super(spinMs);
    this.#timeline = timeline;
    this.keepsAlive = false;
  }

  put(wait: Wait): void {
    wait.handle = this;
    this.waits.add(wait, wait.rank);
    if (wait.keepsAlive) this.countAlive(1);
  }

  take(wait: Wait): void {
    wait.handle = undefined;
    this.waits.remove(wait);
    if (wait.keepsAlive) this.countAlive(-1);
  }

  countAlive(change: number): void {
    this.#keepingAlive += change;
    const on = this.#keepingAlive > 0;
    if (on !== this.keepsAlive) this.#timeline.base.keepAlive(this, on);
  }

  /** Moves the stand-in, if the first wait or the map has changed. */
  aim(): void {
    const { base, map } = this.#timeline;
    const { first } = this.waits;
    if (first?.ticket === this.#aimedAt && map === this.#aimedBy) return;
    if (this.#aimedAt !== 0) base.remove(this);
    this.#aimedAt = 0;
    if (!first || (map.rate === 0 && first.deadline > map.time)) return;
    standFor(this, first, map);
    // What a paused clock has reached is due now, whatever the base has done since the pause.
    if (map.rate === 0) this.deadline = base.now();
    base.add(this);
    this.#aimedAt = first.ticket;
    this.#aimedBy = map;
  }

  override prepare(): void {
    this.#aimedAt = 0;
    this.#due = this.#timeline.takeDue(this);
    this.#due.prepare();
  }

  fire(time: number, spunMs: number, blocked: boolean): boolean {
    const due = this.#due as Wait;
    this.#due = undefined;
    try {
      return due.fire(this.#timeline.map.fromBase(time), spunMs, blocked);
    } finally {
      // The lane was off the base meanwhile, where it would have heard of a jump.
      this.#timeline.followJumps();
      this.aim();
    }
  }

  override jumped(): void {
    this.#aimedBy = undefined;
    this.#timeline.followJumps();
    this.aim();
  }
}

class BlockingStandIn extends Wait {
  time = 0;
  spunMs = 0;
  blocked = false;

  constructor(readonly wait: Wait) {
    super(wait.spinMs);
  }

  override prepare(): void {
    this.wait.prepare();
  }

  fire(time: number, spunMs: number, blocked: boolean): boolean {
    this.time = time;
    this.spunMs = spunMs;
    this.blocked = blocked;
    return true;
  }
}
