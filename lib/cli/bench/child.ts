// A process that the benchmark starts: a contender, the feeder of its server, or a busy neighbour.

import type { PriorityResult, ThreadPriority } from '../..';
import { type Contender, thisBuild } from './contenders';
import { type FeedOrder, feed } from './feeder';
import { type Round, type RoundPlan, runRound } from './round';

/** With a callback, sending to a benchmark that has gone is no uncaught error. */
function tell(message: Round | Float64Array | number): void {
  process.send?.(message, () => {});
}

/** Keeps a core busy. The event loop turns at times, to notice that the benchmark has gone. */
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
    tell({ ...(await runRound(contender, plan, tell)), priority });
  });
}

const [role, source = '', id = '', level = ''] = process.argv.slice(2);
process.on('disconnect', () => process.exit());
if (role === 'contender') compete(source, id, level as ThreadPriority | '');
else if (role === 'feeder') process.on('message', (order: FeedOrder) => feed(order).then(tell));
else burn();
process.send?.('ready');
