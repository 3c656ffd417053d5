import { stateError } from '../base/errors';

/** Any number of waits can be due at one instant, and each may ask for this many more in a row. */
const FREE_ROUNDS = 100;
const MAX_FURTHER_WAITS = 100_000;

/** Tells a loop that never lets virtual time move from a crowd of waits with one deadline. */
export class StandstillGuard {
  #instant = Number.NaN;
  /** A round consists of the waits that were asked for before it began. */
  #round = 0;
  #lastOrderOfRound = 0;
  #furtherWaits = 0;

  /** The wait numbered `order` is about to fire, and `latestOrder` was asked for last. */
  check(now: number, order: number, latestOrder: number): void {
    if (now !== this.#instant) {
      this.#instant = now;
      this.#round = 0;
      this.#furtherWaits = 0;
    }
    if (order > this.#lastOrderOfRound) {
      this.#round += 1;
      this.#lastOrderOfRound = latestOrder;
    }
    if (this.#round > FREE_ROUNDS && ++this.#furtherWaits > MAX_FURTHER_WAITS) {
      throw stateError('Virtual time stands still: an uncapped loop must call advance()');
    }
  }
}
