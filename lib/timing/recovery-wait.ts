/** The shortest wait is this times `slowAfter`. */
const MS_PER_LATE_FRAME = 200;
export const LONGEST_WAIT_MS = 2000;
/** Slow frames that are this far apart are accidents, and no sign that the scene is too heavy. */
const CALM_MS = 1200;
/** A recovery that lasts less than this has failed, however calm the time before it was. */
const HOLD_MS = 250;

/**
 * How long a `DisplayPacer`'s frames must have time to spare before its rate recovers. Each
 * recovery that fails doubles the wait, and each calm stretch halves it.
 */
export class RecoveryWait {
  #ms: number;
  readonly #shortestMs: number;
  readonly #longestMs: number;
  /** The latest recovery, until the rate is lowered again. */
  #recovery: { calmSince: number; at: number } | undefined;

  constructor(fixedMs: number | undefined, slowAfter: number) {
    this.#ms = this.#shortestMs =
      fixedMs ?? Math.min(slowAfter * MS_PER_LATE_FRAME, LONGEST_WAIT_MS);
    this.#longestMs = fixedMs ?? LONGEST_WAIT_MS;
  }

  get ms(): number {
    return this.#ms;
  }

  /** The rate went back up at time `at`. Frames have had time to spare since `calmSince`. */
  recovered(calmSince: number, at: number): void {
    this.#recovery = { calmSince, at };
  }

  /** The rate was lowered. If the last recovery was only a short while ago, it has failed. */
  slowedDown(at: number): void {
    const recovery = this.#recovery;
    if (!recovery) return;
    this.#recovery = undefined;
    const calmMs = at - recovery.calmSince;
    if (at - recovery.at >= HOLD_MS && calmMs >= CALM_MS) this.afterCalm(calmMs);
    else this.#ms = Math.min(2 * this.#ms, this.#longestMs);
  }

  /**
   * A slow frame has come after `calmMs` without one. Each calm stretch in that halves the wait.
   */
  afterCalm(calmMs: number): void {
    if (calmMs < CALM_MS || this.#ms === this.#shortestMs) return;
    this.#ms = Math.max(this.#ms / 2 ** Math.floor(calmMs / CALM_MS), this.#shortestMs);
  }

  /** What came before a pause, or on another display, says nothing of the frames to come. */
  reset(): void {
    this.#ms = this.#shortestMs;
    this.#recovery = undefined;
  }
}
