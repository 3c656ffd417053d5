// Decides when a timeout or an interval fires. An interval stays on a grid, so it does not drift.

import { Grid } from '../../schedule/grid';
import type { SpinMs } from '../../wait/clock';
import { type Timeline, Wait } from '../../wait/timeline';

export class TimerWait extends Wait {
  /** Whether a call is still to come. */
  active = false;
  readonly #timeline: Timeline;
  readonly #delayMs: number;
  readonly #repeats: boolean;
  readonly #run: () => void;
  /** Each `start` makes a new one, so `fire` can tell if the callback restarted its own timer. */
  #grid!: Grid;

  /** `run` must not throw. */
  constructor(
    { timeline, spinMs }: { timeline: Timeline; spinMs: SpinMs },
    delayMs: number,
    repeats: boolean,
    run: () => void,
  ) {
    super(spinMs);
    this.#timeline = timeline;
    this.#delayMs = delayMs;
    this.#repeats = repeats;
    this.#run = run;
  }

  /** Counts the delay from now, whether or not the timer was running. */
  start(): void {
    const now = this.#timeline.now();
    const periodMs = this.#delayMs;
    this.stop();
    this.#grid = new Grid({ fps: 1000 / periodMs, periodMs, frames: 1, spanMs: periodMs }, now);
    this.#timeline.add(this, now + periodMs, now);
    this.active = true;
  }

  stop(): void {
    this.active = false;
    this.#timeline.remove(this);
  }

  setRef(on: boolean): void {
    this.#timeline.keepAlive(this, on);
  }

  /**
   * It returns no time, which makes the dispatcher run microtasks before the next timer, as Node
   * does.
   */
  fire(time: number): undefined {
    const grid = this.#grid;
    const { jumps } = this.#timeline;
    this.active = this.#repeats;
    this.#run();
    if (!this.active || grid !== this.#grid) return;
    this.#repeatAfter(jumps === this.#timeline.jumps ? time : this.#timeline.now());
  }

  override jumped(): void {
    if (!this.#repeats) return;
    this.#timeline.remove(this);
    this.#repeatAfter(this.#timeline.now());
  }

  #repeatAfter(time: number): void {
    const next = this.#grid.deadline(this.#grid.slotAt(time) + 1);
    // An interval of 0 has no grid, and runs on every turn of the event loop.
    this.#timeline.add(this, Number.isFinite(next) ? next : time, this.#timeline.now());
  }
}
