// Runs one scenario, and judges it.

import { join } from 'node:path';
import { type Contender, runsManyLoops } from '../../dist/cli/bench/contenders';
import { clearProgress, showProgress } from '../../dist/cli/bench/progress';
import { type Entry, race } from '../../dist/cli/bench/race';
import { makeReport, type Row, rowOf } from '../../dist/cli/bench/report';
import { contenders } from './contenders';
import type { Options } from './options';
import { QuotaGroup } from './quota';
import { type Comparison, SAMPLES } from './scenarios';
import { type Results, sideBySide, type Target } from './targets';

/** Each of our modes, with the same mode of the build given to --against. */
const AGAINST = Object.entries({ async: 'against', blocking: 'against-blocking' });

function chooseContenders(
  comparison: Comparison,
  { short, chosenIds, against }: Options,
): Contender[] {
  const { targets, aims = [], others, scenario } = comparison;
  const ids = targets.flatMap((target) => target.ids);
  if (!short || ids.length === 0) ids.push(...aims.flatMap((aim) => aim.ids), ...others);
  if (against) ids.push(...AGAINST.filter(([id]) => ids.includes(id)).map(([, rival]) => rival));
  const chosen = contenders
    .filter(({ id }) => (chosenIds ?? ids).includes(id))
    .filter((contender) => scenario.loops === 1 || runsManyLoops(contender));
  if (chosen.length === 0) throw new Error('None of these contenders can run several loops');
  return chosen;
}

export async function compare(comparison: Comparison, options: Options, signal: AbortSignal) {
  const { quotaCores, roundMs, targets, aims = [] } = comparison;
  const rounds = options.rounds ?? (options.short ? comparison.shortRounds : comparison.rounds);
  const scenario = { ...comparison.scenario, durationMs: rounds * roundMs };
  const groups = new Map<string, QuotaGroup>();
  try {
    const entries = await race(scenario, {
      ...comparison.options,
      ...(options.full ? { leastSamples: SAMPLES } : { watchEventLoop: false }),
      source: join(__dirname, 'contenders.js'),
      contenders: chooseContenders(comparison, options),
      rounds,
      signal,
      onProgress(done, total, contender) {
        if (done === 0) for (const group of groups.values()) group.resetThrottles();
        showProgress(done, total, contender);
      },
      onSpawn: (pid, { id }) => quotaCores && groups.set(id, new QuotaGroup(pid, quotaCores)),
    }).finally(clearProgress);

    const report = makeReport(entries, scenario);
    const entry = (id: string) => entries.find(({ contender }) => contender.id === id) as Entry;
    const results: Results = {
      row: (id) => report.rows.find((row) => row.id === id) as Row,
      rounds: (id) =>
        entry(id).rounds.map((round) => rowOf({ ...entry(id), rounds: [round] }, scenario)),
      throttles: (id) => groups.get(id)?.throttles ?? NaN,
    };
    const judge = (list: Target[]) =>
      list.filter(({ ids }) => ids.every(entry)).map((target) => target.judge(results));
    const remarks = [
      ...judge(aims).map(({ met, text }) => `Aim ${met ? 'reached' : 'not reached'}: ${text}`),
      ...AGAINST.filter((ids) => ids.every(entry)).flatMap((ids) => sideBySide(results, ...ids)),
      ...[...groups].map(([id, { throttles }]) => `${id}: throttled ${throttles} times`),
    ];
    return { entries, report, verdicts: judge(targets), remarks };
  } finally {
    for (const group of groups.values()) group.remove();
  }
}
