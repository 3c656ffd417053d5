/** Works out `playedMs`: how far a receiver has got, if it plays each item when that is due. */
export class Playhead {
  /** The clock's time at which all that was yielded has been played. */
  endsAt = -Infinity;
  #yieldedMs = 0;
  #playedMs = 0;

  /** It never goes back, though the clock or the timestamps may. */
  playedMs(now: number): number {
    this.#playedMs = Math.max(this.#playedMs, this.#yieldedMs - Math.max(0, this.endsAt - now));
    return this.#playedMs;
  }

  /** The receiver has played `ms` more than the clock shows. */
  advance(ms: number): void {
    this.endsAt -= ms;
  }

  /** Takes an item that is yielded at `now`. Its start and end count from the first item. */
  add(startMs: number, endMs: number, due: number, now: number): void {
    this.playedMs(now);
    this.#yieldedMs = Math.max(this.#yieldedMs, endMs);
    this.endsAt = due + (this.#yieldedMs - startMs);
  }
}
