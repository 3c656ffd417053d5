import type { SpinMs, WaitReport } from '../core/clock';
import type { Backend } from './backend';
import { MarginEstimator } from './margin';
import type { SpinPolicy } from './spin-policy';

/** A worker can be terminated only while it runs JavaScript, so no native call lasts longer. */
const SLICE_MS = 20;

/** Sleeps, then spins, on the calling thread. */
export class BlockingWait {
  readonly #backend: Backend;
  readonly #policy: SpinPolicy;
  readonly #margin: MarginEstimator;
  readonly #report = { spunMs: 0, blocked: false };

  constructor(backend: Backend, policy: SpinPolicy, resolutionMs: number) {
    this.#backend = backend;
    this.#policy = policy;
    this.#margin = new MarginEstimator(resolutionMs);
  }

  until(deadline: number, spinMs: SpinMs): WaitReport {
    const backend = this.#backend;
    let now = backend.now();
    const wakeAt = deadline - this.#policy.marginMs(spinMs, this.#margin, deadline, now);
    while (now < wakeAt) {
      const target = Math.min(wakeAt, now + SLICE_MS);
      backend.sleepUntil(target);
      now = backend.now();
      if (now >= wakeAt) this.#margin.record(now - target, now);
    }

    this.#report.spunMs = Math.max(0, deadline - now);
    if (now >= deadline) return this.#report;
    this.#policy.charge(spinMs, now, deadline);
    for (; deadline - now > SLICE_MS; now = backend.now()) backend.spinUntil(now + SLICE_MS);
    backend.spinUntil(deadline);
    return this.#report;
  }
}
