import { realImmediate } from '../host/real-timers';

/**
 * Returns a function that has `listener` called from the event loop's check phase, with at most
 * one call pending. The immediate stays referenced: the loop would sleep through one that is not.
 */
export function onNextTurn(listener: () => void): () => void {
  let pending = false;
  const fire = (): void => {
    pending = false;
    // A wake serves every wait, so it leaves the `domain` of the one that happened to set the timer.
    (process as { domain?: { exit(): void } | null }).domain?.exit();
    listener();
  };
  return () => {
    if (pending) return;
    pending = true;
    realImmediate(fire);
  };
}
