// Gives each contender in each process short rounds in turn, so that all meet the same noise.

import { summarize } from '../../../lib/stats/summary';
import { openHost } from '../../../scripts/electron/harness/hosts';
import { play } from '../../../scripts/electron/harness/play';
import type { Round } from './probes';

const ROUND_FRAMES = 250;
/** A first round, not counted, lets the JIT and the spin margin settle. */
const WARM_UP_FRAMES = 150;

play({
  async bench({ fps, frames }: { fps: number; frames: number }) {
    const rows = [];
    for (const place of ['utility', 'main', 'renderer', 'worker'] as const) {
      const host = await openHost(place);
      for (const name of ['frame-pacer', 'setInterval']) {
        const run = (length: number) => host('measure', name, fps, length) as Promise<Round>;
        await run(WARM_UP_FRAMES);
        rows.push({ place, name, run, rounds: [] as Round[] });
      }
    }
    for (let left = frames; left > 0; left -= ROUND_FRAMES) {
      for (const row of rows) row.rounds.push(await row.run(Math.min(left, ROUND_FRAMES)));
    }
    return {
      electron: process.versions.electron,
      rows: rows.map(({ place, name, rounds }) => {
        const intervalsMs = rounds.flatMap((round) => round.intervalsMs);
        const spanMs = sum(intervalsMs);
        return {
          place,
          name,
          frames: intervalsMs.length,
          fps: (1000 * intervalsMs.length) / spanMs,
          jitterMs: summarize(intervalsMs.map((ms) => Math.abs(ms - 1000 / fps))),
          cpuShare: sum(rounds.map((round) => round.cpuMs)) / spanMs,
        };
      }),
    };
  },
});

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
