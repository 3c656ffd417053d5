import { stateError } from '../base/errors';
import type { SpinMs } from '../wait/clock';
import { DeadlineHeap } from '../wait/deadline-heap';
import { asked, type Timeline, Wait } from '../wait/timeline';
import { PauseMeter } from './pause-meter';
import type { TimeMap } from './time-map';

/**
 * A timeline that runs on another. It keeps its waits in its own time, where a change of speed
 * moves none of them. Only the first wait of each lane has a stand-in on the base, so that is all
 * that a change has to move.
 */
export class DerivedTimeline implements Timeline {
  readonly base: Timeline;
  readonly gaps: Timeline['gaps'];
  readonly pauses: PauseMeter;
  /** Only `steer` assigns it. */
  map: TimeMap;
  private readonly autoLane = new Lane('auto', this);
  /** There is one for each power of two of `spinMs`, which keeps them few. */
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

  /** Goes on by a map that begins at the present time. */
  steer(map: TimeMap): void {
    this.map = map;
    this.followJumps();
    for (const lane of this.lanes()) lane.aim();
    this.pauses.setRate(map.rate);
  }

  /** Goes on by a map that begins at another time. */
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
    // With no wait on its base, it hears of a jump there only later. Newer waits are not concerned.
    const lastOrder = this.orderAtJump();
    const moved = this.lanes()
      .flatMap((lane) => lane.waitsMovedByJumps())
      .filter((wait) => wait.order <= lastOrder);
    for (const wait of moved.sort((a, b) => a.order - b.order)) {
      // Telling one wait can take another off the timeline.
      if (!this.laneOf(wait).isMovedByJumps(wait)) continue;
      if (wait.due < wait.askedAt) {
        // It was ranked by the time at which it was asked for, and that time is now meaningless.
        this.remove(wait);
        this.add(wait, wait.due, wait.due, wait.order);
      }
      wait.jumped?.();
    }
  }

  /**
   * The lane whose wait is to fire, now that the first of `lane` is due. That may be another:
   * a base need not keep the order of stand-ins that are all overdue.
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

/** Waits with much the same `spinMs`. It is itself the stand-in for the first of them. */
class Lane extends Wait {
  private readonly waits = new DeadlineHeap<Wait>();
  /** The waits that a jump concerns. Any other simply keeps its time. */
  private readonly movedByJumps = new Set<Wait>();
  private keepingAlive = 0;
  /** The wait that it has taken out to fire. Meanwhile it stays off the base. */
  private firing: Wait | undefined;
  /** How often the base had jumped when that wait was taken out. */
  private baseJumps = 0;
  private readonly timeline: DerivedTimeline;
  /** What it stands in for while it is on the base: the order of a wait, or else 0, and by what map. */
  private aimedAt = 0;
  private aimedBy: TimeMap | undefined;

  constructor(spinMs: SpinMs, timeline: DerivedTimeline) {
    super(spinMs);
    this.timeline = timeline;
  }

  add(wait: Wait, due: number, askedAt: number, order: number): void {
    wait.due = due;
    wait.askedAt = askedAt;
    wait.order = order;
    this.waits.add(wait, Math.max(due, askedAt));
    if (wait.keepsAlive) this.keepingAlive += 1;
    if (wait.jumped || due < askedAt) this.movedByJumps.add(wait);
    if (wait.spinMs !== 'auto') this.widen(wait.spinMs);
    if (this.firing) return;
    try {
      this.aim();
    } catch (error) {
      this.remove(wait);
      throw error;
    }
  }

  remove(wait: Wait): void {
    this.take(wait);
    this.aim();
  }

  keepAlive(wait: Wait, on: boolean): void {
    this.keepingAlive += Number(on) - Number(wait.keepsAlive);
    wait.keepsAlive = on;
    this.aim();
  }

  waitsMovedByJumps(): Wait[] {
    return [...this.movedByJumps];
  }

  isMovedByJumps(wait: Wait): boolean {
    return this.movedByJumps.has(wait);
  }

  /** It spins for as long as any wait has asked since it was last empty. */
  private widen(spinMs: number): void {
    if (this.waits.size > 1 && spinMs <= (this.spinMs as number)) return;
    this.leaveBase();
    this.spinMs = spinMs;
  }

  goesBefore({ waits }: Lane): boolean {
    const { first, firstTime } = this.waits;
    const other = waits.first as Wait;
    if (!first || first.due > other.due) return false;
    return firstTime === waits.firstTime ? first.order < other.order : firstTime < waits.firstTime;
  }

  /** Moves the stand-in, if the first wait or the map has changed. */
  aim(): void {
    if (this.firing) return;
    const { base, map } = this.timeline;
    const { first } = this.waits;
    const alive = this.keepingAlive > 0;
    if (alive !== this.keepsAlive) base.keepAlive(this, alive);
    if (first?.order === this.aimedAt && map === this.aimedBy) return;
    if (this.aimedAt !== 0) this.leaveBase();
    if (!first || map.rate === 0) return;
    const due = Math.min(map.toBase(first.due), Number.MAX_VALUE);
    const aheadMs = first.due - first.askedAt;
    const askedAt = aheadMs < 0 ? map.toBase(first.askedAt) : due - aheadMs / map.rate;
    base.add(this, due, askedAt, first.order);
    this.aimedAt = first.order;
    this.aimedBy = map;
  }

  override prepare(): unknown {
    this.aimedAt = 0;
    const { timeline } = this;
    this.baseJumps = timeline.base.jumps;
    const lane = timeline.fixedLanes.size > 0 ? timeline.firstOfLanes(this) : this;
    const wait = lane.waits.first as Wait;
    this.firing = wait;
    lane.take(wait);
    if (lane !== this) lane.aim();
    return wait.prepare?.();
  }

  fire(time: number, spunMs: number, blocked: boolean, draft: unknown): number | undefined {
    const { timeline } = this;
    let ended: number | undefined;
    try {
      ended = (this.firing as Wait).fire(timeline.map.fromBase(time), spunMs, blocked, draft);
    } finally {
      // The lane was off the base meanwhile, where it would have heard of a jump.
      if (timeline.base.jumps !== this.baseJumps) timeline.followJumps();
      this.firing = undefined;
      this.aim();
    }
    return ended === undefined ? undefined : timeline.base.now();
  }

  override jumped(): void {
    this.aimedBy = undefined;
    this.timeline.followJumps();
    this.aim();
  }

  private take(wait: Wait): void {
    this.waits.remove(wait);
    if (wait.keepsAlive) this.keepingAlive -= 1;
    this.movedByJumps.delete(wait);
  }

  private leaveBase(): void {
    this.timeline.base.remove(this);
    this.aimedAt = 0;
  }
}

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
