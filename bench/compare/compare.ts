// Runs one scenario, and judges it.

import { join } from 'node:path';
import { type Contender, canRunIn } from '../../dist/cli/bench/contenders';
import { csvLines } from '../../dist/cli/bench/csv';
import { htmlPage } from '../../dist/cli/bench/html';
import { type Entry, race } from '../../dist/cli/bench/race';
import { makeReport, type Row, rowOf } from '../../dist/cli/bench/report';
import { conditionsLine, runNotes, tableCells } from '../../dist/cli/bench/text';
import { contenders, isBuilt } from './contenders';
import { AGAINST, idsToRun, type Options } from './options';
import type { Outcome } from './outcome';
import { QuotaGroup } from './quota';
import type { Comparison } from './scenarios';
import { judge, type Results, sideBySide } from './targets';

function chooseContenders(comparison: Comparison, options: Options): Contender[] {
  const ids = idsToRun(comparison, options);
  const chosen = contenders
    .filter(({ id }) => ids.includes(id))
    .filter(isBuilt)
    .filter(canRunIn(comparison.scenario));
  if (chosen.length === 0) throw new Error('None of these contenders can run this scenario');
  return chosen;
}

export async function compare(
  comparison: Comparison,
  options: Options,
  signal: AbortSignal,
): Promise<Outcome> {
  const { quotaCores, roundMs, targets, aims = [] } = comparison;
  const rounds = options.rounds ?? (options.short ? comparison.shortRounds : comparison.rounds);
  const scenario = { ...comparison.scenario, durationMs: rounds * roundMs };
  const groups = new Map<string, QuotaGroup>();
  try {
    const entries = await race(scenario, {
      ...comparison.options,
      ...(options.full ? {} : { watchEventLoop: false }),
      source: join(__dirname, 'contenders.js'),
      contenders: chooseContenders(comparison, options),
      rounds,
      signal,
      onStart() {
        for (const group of groups.values()) group.resetThrottles();
      },
      onSpawn: (pid, { id }) => quotaCores && groups.set(id, new QuotaGroup(pid, quotaCores)),
    });

    const report = makeReport(entries, scenario);
    const roundsOf = (entry: Entry): Row[] =>
      entry.rounds.map((round) => rowOf({ ...entry, rounds: [round] }, scenario));
    const byRound = Object.fromEntries(
      entries.map((entry) => [entry.contender.id, roundsOf(entry)]),
    );
    const results: Results = {
      row: (id) => report.rows.find((row) => row.id === id) as Row,
      rounds: (id) => byRound[id] as Row[],
      throttles: (id) => groups.get(id)?.throttles ?? NaN,
    };
    const ran = Object.keys(byRound);
    const allRan = (ids: string[]): boolean => ids.every((id) => ran.includes(id));
    const data = { ...report, rounds: byRound };
    return {
      conditions: `${conditionsLine(scenario)}; ${rounds} ${rounds > 1 ? 'rounds' : 'round'}`,
      table: tableCells(report),
      verdicts: targets
        // Whoever names the contenders is not asking about the others.
        .filter(({ ids }) => !options.chosenIds || allRan(ids))
        .map((target) => judge(target, results, ran)),
      aims: aims.filter(({ ids }) => allRan(ids)).map((aim) => judge(aim, results, ran)),
      remarks: [
        ...AGAINST.filter(allRan).flatMap((ids) => sideBySide(results, ...ids)),
        ...[...groups].map(([id, { throttles }]) => `${id}: throttled ${throttles} times`),
        ...runNotes(report, '--rounds'),
      ],
      data,
      files: {
        html: htmlPage([{ entries, scenario }], report),
        // With many loops, there would be millions of lines.
        ...(scenario.loops === 1 && { csv: [...csvLines([{ entries, scenario }])].join('') }),
      },
    };
  } finally {
    for (const group of groups.values()) group.remove();
  }
}
