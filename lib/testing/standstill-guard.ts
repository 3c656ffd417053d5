import { stateError } from '../base/errors';

/** This many rounds at one instant are never suspect, however many waits each of them has. */
const FREE_ROUNDS = 100;
const MAX_FURTHER_WAITS = 100_000;

/**
 * Throws if virtual time can never move, because some loop keeps asking for the present instant.
 * Many waits that merely share a deadline are fine, so it counts rounds of waits before it counts
 * waits.
 */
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
