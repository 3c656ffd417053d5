import { typeError } from '../base/errors';
import { type ExactRate, parseRate, type Rate } from './rate';

/** A requested rate, the named caps on it, and a floor that wins over both. */
export class RateCaps {
  #requested: ExactRate;
  #floor: ExactRate | undefined;
  readonly #caps = new Map<string, ExactRate>();

  constructor(requested: ExactRate) {
    this.#requested = requested;
  }

  get requested(): ExactRate {
    return this.#requested;
  }

  request(rate: ExactRate): void {
    this.#requested = rate;
  }

  setFloor(rate: ExactRate): void {
    this.#floor = rate;
  }

  /** `null` removes the cap. */
  set(name: string, rate: Rate | null): void {
    if (typeof name !== 'string') throw typeError('The name of a cap', 'a string', name);
    if (rate === null) this.#caps.delete(name);
    else this.#caps.set(name, parseRate(`cap "${name}"`, rate));
  }

  get effective(): ExactRate {
    let lowest = this.#requested;
    for (const cap of this.#caps.values()) if (cap.fps < lowest.fps) lowest = cap;
    return this.#floor && this.#floor.fps > lowest.fps ? this.#floor : lowest;
  }
}
