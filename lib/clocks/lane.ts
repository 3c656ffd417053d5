import type { SpinMs } from '../wait/clock';
import { DeadlineHeap } from '../wait/deadline-heap';
import { type Timeline, Wait } from '../wait/timeline';
import type { TimeMap } from './time-map';

/** What a lane needs of the `DerivedTimeline` that it belongs to. */
interface LaneOwner {
  readonly base: Timeline;
  readonly map: TimeMap;
  readonly fixedLanes: ReadonlyMap<number, Lane>;
  firstOfLanes(lane: Lane): Lane;
  followJumps(): void;
}

/**
 * A queue of those waits of a `DerivedTimeline` that have about the same `spinMs`. The lane is
 * itself a wait on the base timeline, where it stands in for the earliest of them.
 */
export class Lane extends Wait {
  private readonly waits = new DeadlineHeap<Wait>();
  /**
   * The waits that must be told of a jump, or queued again after one. The others keep their time.
   */
  private readonly movedByJumps = new Set<Wait>();
  private keepingAlive = 0;
  /** The wait that is being fired. Meanwhile the lane stays off the base. */
  private firing: Wait | undefined;
  /** How often the base had jumped when that wait was taken out. */
  private baseJumps = 0;
  private readonly timeline: LaneOwner;
  /**
   * The order of the wait that it stands in for, or 0 while off the base, and the map that it used.
   */
  private aimedAt = 0;
  private aimedBy: TimeMap | undefined;

  constructor(spinMs: SpinMs, timeline: LaneOwner) {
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

  /**
   * The lane spins for the longest `spinMs` that any wait has asked for since it was last empty.
   */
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
      // The lane was off the base while the wait ran, so it was not told if the base jumped.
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
