import type { Backend } from '../platform/backend-types';
import { DECOY_NAP_MS, type Margin } from './margin/margin';
import type { SpinBudget } from './margin/spin-budget';
import type { Wait } from './timeline';

/**
 * A worker can be terminated only while it runs JavaScript, so a long spin is cut into native calls
 * of this length.
 */
const SPIN_SLICE_MS = 20;
/**
 * A long sleep is cut up for the same reason. On Windows, a piece this long counts as far from its
 * deadline, so the system's timer is not sped up for it.
 */
const SLEEP_SLICE_MS = 100;

/** Waits by sleeping, and then spinning, on the calling thread. */
export class BlockingWaits {
  // These describe the last wait. The margin is given them only as the next wait begins, because
  // doing so at once would delay the frame.
  private overshootMs = NaN;
  private spunMs = 0;
  private fixedMs = 0;

  constructor(
    private readonly backend: Backend,
    private readonly margin: Margin,
    private readonly budget: SpinBudget,
  ) {}

  block<Draft>(wait: Wait<Draft>, due: number): Draft {
    const { backend, margin, budget } = this;
    backend.checkBlocking?.();
    const { spinMs } = wait;
    const isAuto = spinMs === 'auto';
    let now = backend.now();
    margin.afterTurn(now, this.overshootMs, this.spunMs, this.fixedMs);
    this.overshootMs = NaN;
    const marginMs = isAuto ? margin.ms : Math.min(spinMs, budget.mostMs);
    const wakeTime = Math.max(due - marginMs, budget.yieldCoreUntil);

    // On a busy machine, a short nap comes first as a decoy.
    if (isAuto && wakeTime - now >= margin.decoyFromMs) backend.sleepUntil(now + DECOY_NAP_MS);
    // `time` is what we ask the timer for. It parts from `wakeTime` only if the timer ends early.
    for (let time = wakeTime, earlyWakes = 0; now < wakeTime && now < time; ) {
      const until = Math.min(time, now + SLEEP_SLICE_MS);
      backend.sleepUntil(until);
      now = backend.now();
      this.overshootMs = Math.max(0, now - Math.min(until, wakeTime));
      if (until === time && now < wakeTime) {
        time = margin.afterEarlyWake(wakeTime, now, ++earlyWakes, spinMs !== 0);
      }
    }

    let spunMs = Math.max(0, due - now);
    const draft = wait.prepare?.() as Draft;
    while (now < due) now = spinSlice(backend, now, due);
    if (spunMs > 0) spunMs += Math.min(now - due, margin.clockStepMs);
    this.spunMs = isAuto ? spunMs : 0;
    this.fixedMs = isAuto ? 0 : spunMs;
    wait.fire(now, spunMs, false, draft);
    return draft;
  }
}

/**
 * V8 acts on `worker.terminate()` when a JavaScript function is entered, which is why this is a
 * function of its own.
 */
function spinSlice(backend: Backend, now: number, due: number): number {
  return backend.spinUntil(Math.min(due, now + SPIN_SLICE_MS));
}
