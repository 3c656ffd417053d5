import type { Evidence } from '../evidence';
import type { Miss } from '../types';
import { type ExplainedFrame, explainFrames } from './frames';
import { Ledger } from './ledger';
import { finish } from './steps';

/** The worst frame of each of the worst stalls that came before the kept frames. */
function earlierFrames(evidence: Evidence): ExplainedFrame[] {
  const { dropped, stored, frames } = evidence;
  const all = dropped + stored.length;
  if (all === frames.length) return [];
  const [{ stalls }] = finish(Ledger.upTo(evidence, all));
  return stalls.worst.flatMap(({ worst }) =>
    worst.index < all - frames.length ? worst.frame : [],
  );
}

/** Worst first. */
export function missesOf(evidence: Evidence): Miss[] {
  const misses: Miss[] = [];
  for (const frames of [earlierFrames(evidence), explainFrames(evidence)]) {
    for (const frame of frames) {
      if (!frame?.miss) continue;
      const { loop, count, time, tick } = frame;
      const { latenessMs, cause, culprit, culpritMs, coreWaitMs } = frame.miss;
      misses.push({
        name: loop.name,
        loop: loop.id,
        count,
        time,
        ...(tick !== undefined && { tick }),
        latenessMs,
        cause,
        // The recording still needs its own.
        culprit: { ...culprit },
        culpritMs,
        ...(coreWaitMs !== undefined && { coreWaitMs }),
      });
    }
  }
  return misses.sort((a, b) => b.latenessMs - a.latenessMs);
}
