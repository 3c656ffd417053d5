import type { Pauses } from '../wait/timeline';

/**
 * Adds up how long a derived timeline has been paused, by itself or by a timeline under it.
 * `pace()` uses this to tell how far a listener has played on meanwhile.
 */
export class PauseMeter implements Pauses {
  readonly #realTime: { now(): number };
  readonly #below: Pauses | undefined;
  readonly #watchers = new Set<() => void>();
  #rate = 1;
  /** The total when this timeline last paused or resumed, and what `#read()` gave just after. */
  #totalMs = 0;
  #reading: number;

  constructor(realTime: { now(): number }, below: Pauses | undefined) {
    this.#realTime = realTime;
    this.#below = below;
    this.#reading = this.#read();
  }

  get totalMs(): number {
    return this.#totalMs + (this.#read() - this.#reading);
  }

  get speed(): number {
    return this.#rate * (this.#below?.speed ?? 1);
  }

  watch(onResume: () => void): void {
    this.#watchers.add(onResume);
    this.#below?.watch(onResume);
  }

  unwatch(onResume: () => void): void {
    this.#watchers.delete(onResume);
    this.#below?.unwatch(onResume);
  }

  /** The timeline now runs at `rate` times its base. At 0 it is paused. */
  setRate(rate: number): void {
    const wasPaused = this.#rate === 0;
    this.#totalMs = this.totalMs;
    this.#rate = rate;
    this.#reading = this.#read();
    if (wasPaused && rate !== 0) for (const onResume of [...this.#watchers]) onResume();
  }

  /** While this timeline is paused all time counts, and otherwise only the pauses below it. */
  #read(): number {
    return this.#rate === 0 ? this.#realTime.now() : (this.#below?.totalMs ?? 0);
  }
}
