/** Long enough for the thread to have left the core. A longer nap catches fewer delays. */
const NAP_MS = 0.08;
/** Before a shorter sleep, a decoy that is held up would make the frame late all the same. */
const LEAST_SLEEP_MS = 2;
/** A wake this late has waited for a core. */
const HELD_UP_MS = 0.5;

// These count frames' wakes, so that a pause changes nothing.
/** Two delays this close together are a pattern. */
const PATTERN = 64;
/** Decoys go on for this long, from a pattern of late frames or from the last held-up decoy. */
const TRIAL = 200;
/** If no decoy was held up, the delays have another cause, and get no new trial for this long. */
const REST = 600;

/**
 * Decides when a sleep begins with a decoy: a wake that does nothing, just after the frame.
 *
 * On a busy machine, Linux gives a waking thread the core at once only while the thread is owed CPU
 * time. Frames spend that credit. When it is gone, the next wake waits for a scheduler tick, which
 * earns more. A decoy takes that wait in the frame's place, while there is time to spare.
 */
export class Decoy {
  readonly #suitsBackend: boolean;
  #wakes = 0;
  #lastLateFrame = -Infinity;
  #lastLateDecoy = -Infinity;
  #activeUntil = 0;
  #contendedUntil = 0;
  #nextTrial = 0;

  constructor(suitsBackend: boolean) {
    this.#suitsBackend = suitsBackend;
  }

  /** Whether decoys keep being held up, which shows that other threads want the core. */
  get contended(): boolean {
    return this.#wakes < this.#contendedUntil;
  }

  /** When to wake for a decoy, if a sleep from `now` to `until` should have one. */
  plan(now: number, until: number): number | undefined {
    const wanted = this.#wakes < this.#activeUntil && until - now >= LEAST_SLEEP_MS;
    return wanted ? now + NAP_MS : undefined;
  }

  recordDecoy(overshootMs: number): void {
    if (overshootMs <= HELD_UP_MS) return;
    this.#activeUntil = this.#nextTrial = this.#wakes + TRIAL;
    if (this.#wakes - this.#lastLateDecoy <= PATTERN) this.#contendedUntil = this.#activeUntil;
    this.#lastLateDecoy = this.#wakes;
  }

  recordWake(overshootMs: number): void {
    const wakes = ++this.#wakes;
    if (overshootMs <= HELD_UP_MS || !this.#suitsBackend) return;
    if (wakes - this.#lastLateFrame <= PATTERN && wakes >= this.#nextTrial) {
      this.#activeUntil = wakes + TRIAL;
      this.#nextTrial = this.#activeUntil + REST;
    }
    this.#lastLateFrame = wakes;
  }
}
