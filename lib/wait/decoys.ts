/** Long enough for the thread to have left its core. A longer nap catches fewer delays. */
const NAP_MS = 0.12;
/** Before a shorter sleep, a decoy that is held up would make the frame late all the same. */
const LEAST_SLEEP_MS = 2;
/** Asking the OS costs about as much as a frame does, so it is asked once in this many sleeps. */
const SLEEPS_PER_CHECK = 32;
/** The mean wait for a core, per sleep, that marks a busy machine: about 2 ms in a check. */
const BUSY_WAIT_MS = 0.06;

/**
 * Decides when a sleep begins with a decoy: a wake that does nothing, just after the frame.
 *
 * On a busy machine, Linux gives a waking thread the core at once only while the thread is owed CPU
 * time. Frames spend that credit. When it is gone, the next wake waits for a scheduler tick, which
 * earns more. A decoy takes that wait in the frame's place, while there is time to spare.
 */
export class Decoys {
  private readonly coreWaitMs: (() => number) | undefined;
  private waitedMs = NaN;
  private sleeps = 0;
  private busy = false;

  constructor(coreWaitMs?: () => number) {
    this.coreWaitMs = coreWaitMs;
  }

  /** Counts a sleep from `now` to `until`, and returns the time of its decoy, if it has one. */
  plan(now: number, until: number): number | undefined {
    if (!this.coreWaitMs || until - now < LEAST_SLEEP_MS) return undefined;
    if (this.sleeps++ % SLEEPS_PER_CHECK === 0) {
      const waitedMs = this.coreWaitMs();
      this.busy = waitedMs - this.waitedMs > SLEEPS_PER_CHECK * BUSY_WAIT_MS;
      this.waitedMs = waitedMs;
    }
    return this.busy ? now + NAP_MS : undefined;
  }
}
