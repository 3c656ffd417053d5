import type { Backend } from '../platform/backend-types';
import { DECOY_NAP_MS, type Margin } from './margin/margin';
import type { SpinBudget } from './margin/spin-budget';
import type { Wait } from './timeline';

/** A worker can be terminated only while it runs JavaScript, so no native call lasts longer. */
const SPIN_SLICE_MS = 20;
/** Likewise. A slice this long is far from its deadline, so Windows' tick is not raised for it. */
const SLEEP_SLICE_MS = 100;

/** Waits by sleeping, and then spinning, on the calling thread. */
export class BlockingWaits {
  // The margin hears of a wait as the next one begins, so that nothing delays the frame between.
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
    const wakeTime = Math.max(due - marginMs, budget.restUntil);

    if (isAuto && wakeTime - now >= margin.decoyFromMs) backend.sleepUntil(now + DECOY_NAP_MS);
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
    if (spunMs > 0) spunMs += Math.min(now - due, margin.stepMs);
    this.spunMs = isAuto ? spunMs : 0;
    this.fixedMs = isAuto ? 0 : spunMs;
    wait.fire(now, spunMs, false, draft);
    return draft;
  }
}

/** V8 acts on worker.terminate() as a JavaScript function is entered, so each slice enters one. */
function spinSlice(backend: Backend, now: number, due: number): number {
  return backend.spinUntil(Math.min(due, now + SPIN_SLICE_MS));
}
