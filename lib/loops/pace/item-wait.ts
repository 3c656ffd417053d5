import type { SpinMs } from '../../wait/clock';
import { type Pauses, type Timeline, Wait } from '../../wait/timeline';

/** The one wait that a `pace()` loop uses for all of its items. */
export class ItemWait extends Wait {
  readonly #timeline: Timeline;
  readonly #pauses: Pauses | undefined;
  #resolve = (): void => {};

  /**
   * With `pauses`, the wait also ends when the clock resumes, because the item is then due sooner.
   */
  constructor(spinMs: SpinMs, timeline: Timeline, pauses: Pauses | undefined) {
    super(spinMs);
    this.#timeline = timeline;
    this.#pauses = pauses;
  }

  until(due: number, now: number): Promise<void> {
    return new Promise((resolve) => {
      this.#resolve = resolve;
      this.#timeline.add(this, due, now);
      this.#pauses?.watch(this.endEarly);
    });
  }

  readonly endEarly = (): void => {
    this.#timeline.remove(this);
    this.fire();
  };

  fire(): undefined {
    this.#pauses?.unwatch(this.endEarly);
    this.#resolve();
  }
}
