import type { SpinMs, WaitReport } from '../core/clock';
import type { Backend } from './backend';
import { Decoy } from './decoy';
import { MarginEstimator } from './margin';
import { allowsDecoy, type SpinPolicy } from './spin-policy';

/** A worker can be terminated only while it runs JavaScript, so no native call lasts longer. */
const SLICE_MS = 20;

/** Sleeps, then spins, on the calling thread. It is its own report. */
export class BlockingWait implements WaitReport {
  spunMs = 0;
  readonly blocked = false;
  readonly #backend: Backend;
  readonly #policy: SpinPolicy;
  readonly #margin: MarginEstimator;
  readonly #decoy: Decoy;
  #deadline = 0;
  #spinMs: SpinMs = 0;
  /** When the last sleep was meant to end. NaN if this wait had none. */
  #sleptUntil = NaN;

  constructor(backend: Backend, policy: SpinPolicy, resolutionMs: number) {
    this.#backend = backend;
    this.#policy = policy;
    this.#decoy = new Decoy(backend.suitsDecoys.blocking);
    this.#margin = new MarginEstimator(resolutionMs, this.#decoy);
  }

  /** Sleeps until the margin before `deadline`. `finish()` spins the rest. */
  sleep(deadline: number, spinMs: SpinMs): void {
    this.#deadline = deadline;
    this.#spinMs = spinMs;
    this.#sleptUntil = NaN;
    let now = this.#backend.now();
    const wakeAt = deadline - this.#policy.marginMs(spinMs, this.#margin, deadline, now);
    const decoyAt = this.#decoy.plan(now, wakeAt);
    if (decoyAt !== undefined && allowsDecoy(spinMs, wakeAt, deadline)) {
      this.#backend.sleepUntil(decoyAt);
      now = this.#backend.now();
      this.#decoy.recordDecoy(now - decoyAt);
    }
    for (; now < wakeAt; now = this.#backend.now()) {
      this.#sleptUntil = Math.min(wakeAt, now + SLICE_MS);
      this.#backend.sleepUntil(this.#sleptUntil);
    }
  }

  finish(): void {
    const backend = this.#backend;
    const deadline = this.#deadline;
    let now = backend.now();
    if (now >= this.#sleptUntil) {
      this.#margin.record(now - this.#sleptUntil, now);
      this.#decoy.recordWake(now - this.#sleptUntil);
    }
    this.spunMs = Math.max(0, deadline - now);
    if (now >= deadline) return;
    this.#policy.charge(this.#spinMs, now, deadline);
    for (; deadline - now > SLICE_MS; now = backend.now()) backend.spinUntil(now + SLICE_MS);
    backend.spinUntil(deadline);
  }
}
