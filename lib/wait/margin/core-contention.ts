// Decoys are used only on a busy machine, and this file decides whether the machine is one.
//
// When all cores are in use, Linux gives a waking thread a core at once only while the thread is
// owed CPU time. Frames spend that credit. Once it is gone, the next wake has to wait for a tick of
// the scheduler, which earns more. A decoy is an extra wake just after a frame. If that frame spent
// the last of the credit, it is the decoy that waits, while there is time to spare.

/**
 * Asking the OS costs about as much as a frame does, so we ask at most once in this many sleeps.
 */
const SLEEPS_PER_CHECK = 16;
/** The mean wait for a core, per sleep, that marks a busy machine. */
const BUSY_WAIT_MS = 0.06;
/**
 * Even on a busy machine, one check often finds no waiting. So the machine counts as calm only
 * after this many such checks in a row.
 */
const CALM_CHECKS = 5;

/** Finds out whether the machine is busy, so that the thread has to wait for a core when it wakes. */
export class CoreContention {
  busy = false;

  /** The OS is asked only after a wake so late that it may have waited for a core. */
  private suspectsBusy = false;
  private waitedMs = 0;
  private calmChecks = CALM_CHECKS;
  private sleeps = 0;

  /** `coreWaitMs` gives the thread's total wait for a core, where the OS keeps one. */
  constructor(private readonly coreWaitMs: (() => number) | undefined) {}

  suspectBusy(): void {
    this.suspectsBusy = true;
  }

  /** Counts `sleeps` more sleeps, and asks the OS again if it is time to. */
  review(sleeps: number): void {
    this.sleeps += sleeps;
    if (!this.coreWaitMs || !this.suspectsBusy || this.sleeps < SLEEPS_PER_CHECK) return;
    const waitedMs = this.coreWaitMs();
    const waited = waitedMs - this.waitedMs > this.sleeps * BUSY_WAIT_MS;
    this.calmChecks = waited ? 0 : this.calmChecks + 1;
    this.busy = this.suspectsBusy = this.calmChecks < CALM_CHECKS;
    this.waitedMs = waitedMs;
    this.sleeps = 0;
  }
}
