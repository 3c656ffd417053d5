import type { Backend } from './backend';
import { DECOY_NAP_MS, type Margin } from './margin';
import type { Wait } from './timeline';

/** A worker can be terminated only while it runs JavaScript, so no native call lasts longer. */
const SPIN_SLICE_MS = 20;
/** Likewise. A slice this long is far from its deadline, so Windows' tick is not raised for it. */
const SLEEP_SLICE_MS = 100;

/** Sleeps, then spins, on the calling thread. */
export function block<Draft>(
  wait: Wait<Draft>,
  due: number,
  backend: Backend,
  margin: Margin,
): Draft {
  backend.checkBlocking?.();
  const { spinMs } = wait;
  const isAuto = spinMs === 'auto';
  let now = backend.now();
  margin.update(now, true);
  const marginMs = isAuto ? margin.ms : Math.min(spinMs, margin.mostMs);
  const wakeTime = Math.max(due - marginMs, margin.restUntil);

  if (isAuto && wakeTime - now >= margin.decoyFromMs) backend.sleepUntil(now + DECOY_NAP_MS);
  for (let time = wakeTime, earlyWakes = 0; now < wakeTime && now < time; ) {
    const until = Math.min(time, now + SLEEP_SLICE_MS);
    backend.sleepUntil(until);
    now = backend.now();
    margin.overshootMs = Math.max(0, now - Math.min(until, wakeTime));
    if (until === time && now < wakeTime) {
      time = margin.afterEarlyWake(wakeTime, now, ++earlyWakes, spinMs !== 0);
    }
  }

  let spunMs = Math.max(0, due - now);
  const draft = wait.prepare?.() as Draft;
  while (now < due) now = spinSlice(backend, now, due);
  if (spunMs > 0) spunMs += Math.min(now - due, margin.stepMs);
  if (isAuto) margin.spunMs = spunMs;
  else margin.fixedSpunMs = spunMs;
  wait.fire(now, spunMs, false, draft);
  return draft;
}

/** V8 acts on worker.terminate() as a JavaScript function is entered, so each slice enters one. */
function spinSlice(backend: Backend, now: number, due: number): number {
  return backend.spinUntil(Math.min(due, now + SPIN_SLICE_MS));
}
