import { PROFILER } from '../explain/blame';
import type { CulpritGroup } from '../explain/findings';

export type PageCulprit = ReturnType<typeof pageCulprit>;

const HELPS = {
  work: 'Do less in a frame, or lower the rate.',
  loop: 'Do less in the heavy loop, move it to a worker, or start each loop at another time within the period.',
  gc: 'Keep fewer long-lived objects, or give the loop a worker, which has a heap of its own.',
  code: 'Run the long task with betweenFrames, use its async form, or move it to a worker.',
  os: "Try setThreadPriority('high'), less load or a larger CPU quota. frame-pacer doctor checks the machine.",
};

function adviceFor({ kind, site, key }: CulpritGroup, profiled: boolean): string {
  if (site?.file === PROFILER.file)
    return 'This is the cost of --profile, and goes away without it.';
  if (key === 'await')
    return 'A frame lasts until its await ends. Start slow I/O without awaiting it.';
  const unnamed = !profiled && kind !== 'gc' && kind !== 'os';
  return HELPS[kind] + (unnamed ? ' Record with --profile to name the function.' : '');
}

/** Only a culprit that cost something gets advice. `profiled` says that the profiler saw a function. */
export function pageCulprit(group: CulpritGroup, profiled: boolean) {
  const { kind, words, site, costly, misses, totalMs, worstMs } = group;
  const place = site && site.file !== PROFILER.file ? `${site.file}:${site.line}` : undefined;
  const advice = costly ? adviceFor(group, profiled) : undefined;
  return { kind, words, place, advice, misses, totalMs, worstMs };
}
