import { sleepUntil, systemClock } from 'frame-pacer';

/** One direction of a network: 20 ms, and an exponential 5 ms more. As in TCP, nothing overtakes. */
export function jitteringLink(deliver, random, clock = systemClock) {
  let last = 0;
  return (data) => {
    last = Math.max(last + 0.001, clock.now() + 20 - 5 * Math.log(random()));
    sleepUntil(last, { clock, spinMs: 0 }).then(() => deliver(data));
  };
}
