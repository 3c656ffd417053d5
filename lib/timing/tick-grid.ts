import { Grid } from '../core/grid';
import type { ExactRate } from '../core/rate';
import { roundingAt } from './time';

/** Numbers ticks by the time: tick n is due at `origin` + n steps, from tick 1 on. */
export class TickGrid {
  #grid: Grid;
  /** The latest tick that was due, or 0 before the first. */
  #latest = 0;
  /** How far the latest frame lay past the last point of the grid. */
  #sinceTickMs = 0;

  constructor(rate: ExactRate, origin: number) {
    this.#grid = new Grid(rate, origin);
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
    const point = this.#pointAt(deadline);
    const latest = Math.max(0, point);
    let before = newRate || latest < this.#latest ? 0 : this.#latest;
    if (interrupted || before !== this.#latest) {
      before = Math.max(before, this.#pointAt(deadline - stepMs));
    }
    this.#latest = latest;
    this.#sinceTickMs = deadline - this.#grid.deadline(point);
    if (this.#sinceTickMs < roundingAt(deadline)) this.#sinceTickMs = 0;
    return Math.max(0, latest - before);
  }

  /** How far frames of `periodMs` lie behind the ticks, if every tick could have a frame of its own. */
  lagMs(periodMs: number): number {
    const framesPerTick = this.#grid.rate.periodMs / periodMs;
    if (!(Math.abs(framesPerTick - Math.round(framesPerTick)) < 1e-9)) return 0;
    return this.#sinceTickMs - Math.round(this.#sinceTickMs / periodMs) * periodMs;
  }

  #pointAt(time: number): number {
    const { anchor } = this.#grid;
    return this.#grid.slotAt(time + Math.max(roundingAt(time), roundingAt(anchor)));
  }
}
