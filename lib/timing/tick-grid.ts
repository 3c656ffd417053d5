import { Grid } from '../core/grid';
import type { ExactRate } from '../core/rate';
import { roundingAt } from './time';

/** Numbers ticks by the time: tick n is due at `origin` + n steps, from tick 1 on. */
export class TickGrid {
  #grid: Grid;
  /** Where frames belong. */
  #frames: Grid;
  /** The latest tick that was due, or 0 before the first. */
  #latest = 0;
  /** How far the latest frame lay past the last point of the grid. */
  #sinceTickMs = 0;

  constructor(rate: ExactRate, origin: number) {
    this.#grid = this.#frames = new Grid(rate, origin);
  }

  get latest(): number {
    return this.#latest;
  }

  get sinceTickMs(): number {
    return this.#sinceTickMs;
  }

  /**
   * Moves on to the frame that is due at `deadline`, and returns how many ticks it has. After an
   * interruption, a jump back or a change of rate, those are only the ticks within its `stepMs`.
   */
  advance(rate: ExactRate, deadline: number, stepMs: number, interrupted: boolean): number {
    const newRate = rate.periodMs !== this.#grid.rate.periodMs;
    if (newRate) this.#grid = new Grid(rate, this.#grid.anchor);
    const point = pointAt(this.#grid, deadline);
    const latest = Math.max(0, point);
    let before = newRate || latest < this.#latest ? 0 : this.#latest;
    if (interrupted || before !== this.#latest) {
      before = Math.max(before, pointAt(this.#grid, deadline - stepMs));
    }
    this.#latest = latest;
    this.#sinceTickMs = deadline - this.#grid.deadline(point);
    if (this.#sinceTickMs < roundingAt(deadline)) this.#sinceTickMs = 0;
    return Math.max(0, latest - before);
  }

  /** How far a frame of `rate` that is due at `deadline` lies past `origin` + n periods. */
  lagMs(rate: ExactRate, deadline: number): number {
    // A rate that changes in every frame has no phase to return to.
    const steady = rate.periodMs === this.#frames.rate.periodMs;
    if (!steady) this.#frames = new Grid(rate, this.#frames.anchor);
    if (!steady || rate.periodMs === 0) return 0;
    const lagMs = deadline - this.#frames.deadline(pointAt(this.#frames, deadline));
    return lagMs > roundingOn(this.#frames, deadline) ? lagMs : 0;
  }
}

function pointAt(grid: Grid, time: number): number {
  return grid.slotAt(time + roundingOn(grid, time));
}

function roundingOn(grid: Grid, time: number): number {
  return Math.max(roundingAt(time), roundingAt(grid.anchor));
}
