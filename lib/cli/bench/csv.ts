import type { Run } from './race';
import { intervalsOf } from './report';

/** A line for each frame that ended an interval. Ids are plain words, so nothing needs quoting. */
export function* csvLines(runs: Run[]): Generator<string> {
  yield 'contender,round,loop,time_ms,interval_ms,jitter_ms,program\n';
  for (const { entries, scenario } of runs) {
    const program = scenario.program?.name ?? 'idle';
    for (const entry of entries) {
      for (const { round, loop, time, intervalMs, jitterMs } of intervalsOf(entry, scenario)) {
        const times = [time, intervalMs, jitterMs].map((ms) => ms.toFixed(6));
        yield `${[entry.contender.id, round, loop, ...times, program].join(',')}\n`;
      }
    }
  }
}
