import { stateError } from '../base/errors';
import { asked, type Timeline, Wait } from '../wait/timeline';
import { Lane } from './lane';
import { PauseMeter } from './pause-meter';
import type { TimeMap } from './time-map';

/**
 * The timeline of a `MediaClock` or a `SyncedClock`. It runs on another timeline, its base, and a
 * `TimeMap` converts between their times.
 *
 * It keeps its waits in its own time, so a change of speed moves none of them. They are sorted into
 * lanes by `spinMs`, and each lane has one wait on the base, a "stand-in" for its earliest. So a
 * change of speed has only those few stand-ins to move, however many waits there are.
 */
export class DerivedTimeline implements Timeline {
  readonly base: Timeline;
  readonly gaps: Timeline['gaps'];
  readonly pauses: PauseMeter;
  /** Only `steer` assigns it. */
  map: TimeMap;
  private readonly autoLane = new Lane('auto', this);
  /** The lanes for a fixed `spinMs`. There is one for each power of two, which keeps them few. */
  readonly fixedLanes = new Map<number, Lane>();
  private ownJumps = 0;
  private jumpsFollowed: number;
  /** The order of the last wait that was asked for before this timeline's own latest jump. */
  private orderAtOwnJump = 0;

  constructor(base: Timeline, map: TimeMap) {
    this.base = base;
    this.gaps = base.gaps;
    this.pauses = new PauseMeter(base.gaps, base.pauses);
    this.map = map;
    this.jumpsFollowed = base.jumps;
  }

  get jumps(): number {
    return this.ownJumps + this.base.jumps;
  }

  get paused(): boolean {
    return this.map.rate === 0 || this.base.paused;
  }

  /** Changes speed. `map` must begin at the time that this timeline shows now. */
  steer(map: TimeMap): void {
    this.map = map;
    this.followJumps();
    for (const lane of this.lanes()) lane.aim();
    this.pauses.setRate(map.rate);
  }

  /** Jumps to the time at which `map` begins. */
  jump(map: TimeMap): void {
    this.ownJumps += 1;
    this.orderAtOwnJump = asked.count;
    this.steer(map);
  }

  now(): number {
    return this.map.fromBase(this.base.now());
  }

  add(wait: Wait, due: number, askedAt: number, order = ++asked.count): void {
    const { spinMs } = wait;
    const lane = spinMs === 'auto' ? this.autoLane : this.fixedLane(spinMs);
    lane.add(wait, due, askedAt, order);
  }

  remove(wait: Wait): void {
    if (wait.ticket !== 0) this.laneOf(wait).remove(wait);
  }

  keepAlive(wait: Wait, on: boolean): void {
    if (wait.ticket === 0) wait.keepsAlive = on;
    else this.laneOf(wait).keepAlive(wait, on);
  }

  checkBlocking(): void {
    if (this.map.rate === 0)
      throw stateError('A blocking wait cannot end while its clock is paused');
    this.base.checkBlocking?.();
  }

  block<Draft>(wait: Wait<Draft>, due: number): Draft {
    const standIn = new BlockingStandIn(wait);
    let map: TimeMap;
    let draft: Draft;
    // A user's base clock can run code while it sleeps, and that code can steer this one.
    do {
      this.checkBlocking();
      map = this.map;
      draft = this.base.block(standIn, Math.min(map.toBase(due), Number.MAX_VALUE));
    } while (map !== this.map && this.now() < due);
    wait.fire(this.map.fromBase(standIn.time), standIn.spunMs, standIn.blocked, draft);
    return draft;
  }

  /** Tells the waits of any jump that they have not heard of, here or below. */
  followJumps(): void {
    const jumps = this.ownJumps + this.base.jumps;
    if (this.jumpsFollowed === jumps) return;
    this.jumpsFollowed = jumps;
    // A timeline with no wait on its base hears of a jump there only later. Waits that were asked
    // for after that jump are not affected by it.
    const lastOrder = this.orderAtJump();
    const moved = this.lanes()
      .flatMap((lane) => lane.waitsMovedByJumps())
      .filter((wait) => wait.order <= lastOrder);
    for (const wait of moved.sort((a, b) => a.order - b.order)) {
      // Telling one wait can take another off the timeline.
      if (!this.laneOf(wait).isMovedByJumps(wait)) continue;
      if (wait.due < wait.askedAt) {
        // An overdue wait is queued by the time at which it was asked for. After a jump that time
        // means nothing, so the wait is queued again by its deadline.
        this.remove(wait);
        this.add(wait, wait.due, wait.due, wait.order);
      }
      wait.jumped?.();
    }
  }

  /**
   * The lane whose wait should fire, now that the stand-in of `lane` has. It may be another lane,
   * because a base need not fire overdue stand-ins in order.
   */
  firstOfLanes(lane: Lane): Lane {
    return this.lanes().reduce((first, other) => (other.goesBefore(first) ? other : first), lane);
  }

  private orderAtJump(): number {
    const { base } = this;
    return Math.max(this.orderAtOwnJump, base instanceof DerivedTimeline ? base.orderAtJump() : 0);
  }

  private laneOf({ spinMs }: Wait): Lane {
    return spinMs === 'auto' ? this.autoLane : this.fixedLane(spinMs);
  }

  private lanes(): Lane[] {
    return [this.autoLane, ...this.fixedLanes.values()];
  }

  private fixedLane(spinMs: number): Lane {
    const power = Math.ceil(Math.log2(spinMs));
    if (!this.fixedLanes.has(power)) this.fixedLanes.set(power, new Lane(spinMs, this));
    return this.fixedLanes.get(power) as Lane;
  }
}

/** Blocks on the base in place of a wait, and keeps the result for that wait. */
class BlockingStandIn<Draft> extends Wait<Draft> {
  time = 0;
  spunMs = 0;
  blocked = false;

  constructor(readonly wait: Wait<Draft>) {
    super(wait.spinMs);
  }

  override prepare(): Draft {
    return this.wait.prepare?.() as Draft;
  }

  fire(time: number, spunMs: number, blocked: boolean): undefined {
    this.time = time;
    this.spunMs = spunMs;
    this.blocked = blocked;
  }
}
