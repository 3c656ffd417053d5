import { Grid } from '../../schedule/grid';
import type { ExactRate } from '../../schedule/rate';
import { roundingAt } from '../../schedule/time';

/** Numbers ticks by the time: tick n is due at `origin` + n steps, from tick 1 on. */
export class TickGrid {
  // Only `advance` assigns these two.
  /** The latest tick that was due, or 0 before the first. */
  latest = 0;
  /** How far the latest frame lay past the last point of the grid. */
  sinceTickMs = 0;

  private readonly ticks: Grid;
  /** The times at which frames are in phase with the origin. */
  private readonly frames: Grid;
  /** A time this close to a point of either grid is on it. */
  private roundingMs = NaN;

  constructor(rate: ExactRate, origin: number) {
    this.ticks = new Grid(rate, origin);
    this.frames = new Grid(rate, origin);
  }

  /**
   * Moves on to the frame that is due at `deadline`, and returns how many ticks it has. After an
   * interruption, a jump back or a change of rate, those are only the ticks within its `stepMs`.
   */
  advance(rate: ExactRate, deadline: number, stepMs: number, interrupted: boolean): number {
    const { ticks } = this;
    const newRate = rate.periodMs !== ticks.rate.periodMs;
    ticks.rate = rate;
    const roundingMs = roundingAt(Math.max(Math.abs(deadline), Math.abs(ticks.anchor)));
    const reachedMs = deadline - ticks.anchor + roundingMs;
    const point = Math.floor(reachedMs / rate.periodMs);
    const latest = Math.max(0, point);
    let before = newRate || latest < this.latest ? 0 : this.latest;
    if (interrupted || newRate || before !== this.latest) {
      before = Math.max(before, Math.floor((reachedMs - stepMs) / rate.periodMs));
    }
    const sinceTickMs = deadline - ticks.deadline(point);
    this.latest = latest;
    this.sinceTickMs = sinceTickMs > roundingMs ? sinceTickMs : 0;
    this.roundingMs = roundingMs;
    return Math.max(0, latest - before);
  }

  /** How far the latest frame is out of phase with the origin. `rate` is the frame rate. */
  lagMs(rate: ExactRate, deadline: number): number {
    const { frames, roundingMs } = this;
    // A rate that changes in every frame has no phase to return to.
    const steady = rate.periodMs === frames.rate.periodMs;
    frames.rate = rate;
    if (!steady || rate.periodMs === 0) return 0;
    const point = Math.floor((deadline - frames.anchor + roundingMs) / rate.periodMs);
    const lagMs = deadline - frames.deadline(point);
    return lagMs > roundingMs ? lagMs : 0;
  }
}
