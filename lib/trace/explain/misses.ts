import type { Evidence } from '../evidence';
import type { Miss } from '../types';
import { type ExplainedFrame, type Explanation, explainFrames } from './frames';
import { Ledger } from './ledger';
import { finish } from './steps';

/** A late frame as the user gets it. Its culprit is a copy, so changing that spoils no recording. */
export function missOf({ loop, count, time, tick }: ExplainedFrame, miss: Explanation): Miss {
  const { latenessMs, cause, culprit, culpritMs, coreWaitMs } = miss;
  const frame = {
    name: loop.name,
    loop: loop.id,
    count,
    time,
    ...(tick !== undefined && { tick }),
  };
  const wait = coreWaitMs !== undefined && { coreWaitMs };
  return { ...frame, latenessMs, cause, culprit: { ...culprit }, culpritMs, ...wait };
}

/** The misses of the kept frames, and the worst of each stall that came before those. Worst first. */
export function missesOf(evidence: Evidence): Miss[] {
  const all = evidence.dropped + evidence.stored.length;
  const firstKept = all - evidence.frames.length;
  const stalls = firstKept > 0 ? finish(Ledger.upTo(evidence, all))[0].stalls.worst : [];
  const earlier = stalls.filter(({ worst }) => worst.index < firstKept);
  const misses = earlier.map(({ worst }) => missOf(worst.frame, worst.miss));
  for (const frame of explainFrames(evidence))
    if (frame?.miss) misses.push(missOf(frame, frame.miss));
  return misses.sort((a, b) => b.latenessMs - a.latenessMs);
}
