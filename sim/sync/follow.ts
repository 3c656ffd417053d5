import { summarize } from '../../lib/stats/summary';
import { Noise } from '../noise';
import type { Follower } from './followers';
import { type Reading, RUN_MS, type Source, TROUBLE_AT } from './sources';

const FRAME_MS = 1000 / 60;
const SETTLED_MS = 15_000;

/** Plays a source to a follower. Returns how far ahead the follower is at each 60 Hz frame. */
export function follow({ truth, read }: Source, follower: Follower, seed: number): Float64Array {
  const readings = read(truth, new Noise(seed)).sort((a, b) => a.arrives - b.arrives);
  let next = 0;
  return Float64Array.from({ length: Math.round(RUN_MS / FRAME_MS) }, (_, frame) => {
    const now = frame * FRAME_MS;
    while ((readings[next]?.arrives ?? Infinity) <= now) {
      follower.observe(readings[next++] as Reading);
    }
    return follower.timeAt(now) - truth(now);
  });
}

const settled = (errors: Float64Array) => errors.subarray(Math.round(SETTLED_MS / FRAME_MS));
const p99 = (values: Float64Array) => summarize(values.map(Math.abs))?.p99 as number;

/** At P99, from 15 s on. */
export function errorMs(errors: Float64Array): number {
  return p99(settled(errors));
}

/** How far a frame's length is from that of a frame on the source itself. At P99, from 15 s on. */
export function intervalChangeUs(errors: Float64Array): number {
  const rest = settled(errors);
  return 1000 * p99(rest.subarray(1).map((error, frame) => error - (rest[frame] as number)));
}

/** How long after the trouble the error is `limitMs` or more for the last time. */
export function lastWrongMs(errors: Float64Array, limitMs: number): number {
  const next = errors.findLastIndex((error) => Math.abs(error) >= limitMs) + 1;
  return next === errors.length ? Infinity : Math.max(0, next * FRAME_MS - TROUBLE_AT);
}

/** How long after the trouble the error comes under `limitMs`, to stay there for a second or more. */
export function recoveryMs(errors: Float64Array, limitMs: number): number {
  const first = Math.round(TROUBLE_AT / FRAME_MS) + 1;
  let since = first;
  for (let frame = first; frame < errors.length; frame++) {
    if (Math.abs(errors[frame] as number) >= limitMs) since = frame + 1;
    else if (frame - since >= 60) return since * FRAME_MS - TROUBLE_AT;
  }
  return Infinity;
}
