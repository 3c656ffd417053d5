/** Asking the OS costs about as much as a frame does, so at least this many sleeps lie between. */
const SLEEPS_PER_CHECK = 16;
/** The mean wait for a core, per sleep, that marks a busy machine. */
const BUSY_WAIT_MS = 0.06;
/** Even a busy machine often spares a thread for one check. It is idle after this many in a row. */
const CALM_CHECKS = 5;

/** Finds out whether the machine is busy, so that the thread has to wait for a core when it wakes. */
export class CoreWatch {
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

  /** Asks the OS if it is time to, after `sleeps` more sleeps. */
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
