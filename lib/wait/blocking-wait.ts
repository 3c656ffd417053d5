import type { Backend } from './backend';
import type { SpinPolicy } from './spin-policy';
import type { Wait } from './timeline';
import type { WakeModel } from './wake-model';

/** A worker can be terminated only while it runs JavaScript, so no native call lasts longer. */
const SPIN_SLICE_MS = 20;
/** Likewise. A slice this long is far from its deadline, so Windows' tick is not raised for it. */
const SLEEP_SLICE_MS = 100;

/** Sleeps, then spins, on the calling thread. */
export function block(wait: Wait, backend: Backend, policy: SpinPolicy, model: WakeModel): void {
  backend.checkBlocking?.();
  const { deadline, spinMs } = wait;
  let now = backend.now();
  model.update(now);
  policy.update(model, now);
  const marginMs = policy.marginMs(spinMs, model, deadline);
  const wakeTime = Math.max(deadline - marginMs, policy.restUntil(now));

  const decoyTime = policy.decoyTime(spinMs, now, wakeTime);
  if (decoyTime !== undefined) backend.sleepUntil(decoyTime);

  let sleptUntil = Infinity;
  for (; now < wakeTime; now = backend.now()) {
    sleptUntil = Math.min(wakeTime, now + SLEEP_SLICE_MS);
    backend.sleepUntil(sleptUntil);
  }

  wait.prepare();
  now = backend.now();
  if (now >= sleptUntil) model.slept(now - sleptUntil);
  const spunMs = Math.max(0, deadline - now);
  model.spun(spunMs);
  policy.charge(spinMs, spunMs, Math.max(now, deadline));

  for (; now < deadline; now = backend.now())
    backend.spinUntil(Math.min(deadline, now + SPIN_SLICE_MS));
  wait.fire(now, spunMs, false);
}
