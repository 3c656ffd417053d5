// A process that the benchmark starts: a contender, or with no arguments, a busy neighbour.

import type { PriorityResult, ThreadPriority } from '../..';
import { type Contender, thisBuild } from './contenders';
import { type Round, type RoundPlan, runRound } from './round';

export interface Reply extends Round {
  priority: PriorityResult | null;
}

/** Comes up for air now and then, to notice that the benchmark has gone. */
function burn(): void {
  for (const until = Date.now() + 200; Date.now() < until; );
  setImmediate(burn);
}

function compete(source: string, id: string, level: ThreadPriority | ''): void {
  const { contenders } = require(source) as { contenders: Contender[] };
  const contender = contenders.find((candidate) => candidate.id === id) as Contender;
  let priority: PriorityResult | null = null;
  process.on('message', async (plan: RoundPlan) => {
    if (level) priority ??= thisBuild().setThreadPriority(level);
    const reply: Reply = { ...(await runRound(contender, plan)), priority };
    // With a callback, sending to a benchmark that has gone is no uncaught error.
    process.send?.(reply, () => {});
  });
}

const [source, id = '', level = ''] = process.argv.slice(2);
process.on('disconnect', () => process.exit());
if (source) compete(source, id, level as ThreadPriority | '');
else burn();
process.send?.('ready');
