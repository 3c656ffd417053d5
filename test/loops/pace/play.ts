import { pace, sleepUntil } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';

export const itself = (item) => item;

/** Consumes `pace()` on a virtual clock, and logs `[item, time]`. `each` is the loop's body. */
export function play(items, options, each = (_item, _clock) => {}) {
  const clock = options.clock ?? new VirtualClock();
  const paced = pace(items, { ...options, clock });
  const log = [];
  const consume = async () => {
    for await (const item of paced) {
      log.push([item, clock.now()]);
      if (each(item, clock) === 'break') break;
    }
  };
  // It resolves with the error, so that a test can run the clock before it looks.
  const ended = consume().catch(itself);
  return { clock, paced, log, ended, times: () => log.map(([, time]) => time) };
}

/** A live source: each `[item, arrival]` is there from that time on. */
export async function* live(clock, arrivals) {
  for (const [item, arrival] of arrivals) {
    if (arrival > clock.now()) await sleepUntil(arrival, { clock });
    yield item;
  }
}

export function playLive(arrivals, options, each = undefined) {
  const clock = options.clock ?? new VirtualClock();
  return play(live(clock, arrivals), { ...options, clock }, each);
}
