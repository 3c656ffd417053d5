// The full comparison. Arguments name the scenarios to run; the default is all of them.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { htmlPage } from '../../dist/cli/bench/html';
import { clearProgress, showProgress } from '../../dist/cli/bench/progress';
import { type Entry, race } from '../../dist/cli/bench/race';
import { makeReport, rowOf } from '../../dist/cli/bench/report';
import { formatReport } from '../../dist/cli/bench/text';
import { contenders } from './contenders';
import { measureMemory } from './memory';
import { QuotaGroup } from './quota';
import { COMPARISONS, type Comparison, SAMPLES } from './scenarios';
import type { Results } from './targets';

async function compare(name: string, { scenario, ids, quotaCores, targets }: Comparison) {
  const groups = new Map<string, QuotaGroup>();
  try {
    const entries = await race(scenario, {
      source: join(__dirname, 'contenders.js'),
      contenders: contenders.filter(({ id }) => ids.includes(id)),
      leastSamples: SAMPLES,
      watchEventLoop: true,
      onProgress(done, total, contender) {
        if (done === 0) for (const group of groups.values()) group.resetThrottles();
        showProgress(done, total, contender);
      },
      onSpawn: (pid, { id }) => quotaCores && groups.set(id, new QuotaGroup(pid, quotaCores)),
    }).finally(clearProgress);

    const entry = (id: string) => entries.find(({ contender }) => contender.id === id) as Entry;
    const results: Results = {
      row: (id) => rowOf(entry(id), scenario),
      rounds: (id) =>
        entry(id).rounds.map((round) => rowOf({ ...entry(id), rounds: [round] }, scenario)),
      throttles: (id) => groups.get(id)?.throttles ?? NaN,
    };
    const report = makeReport(entries, scenario);
    console.log(`${formatReport(report)}\n`);
    for (const { met, text } of targets.map((target) => target(results))) {
      console.log(`${met ? 'met   ' : 'MISSED'} ${text}`);
    }
    writeFileSync(join(__dirname, `${name}.json`), JSON.stringify(report, null, 2));
    writeFileSync(join(__dirname, `${name}.html`), htmlPage(entries, report));
  } finally {
    for (const group of groups.values()) group.remove();
  }
}

async function main(asked: string[]): Promise<void> {
  const names = [...Object.keys(COMPARISONS), 'memory'];
  const unknown = asked.find((name) => !names.includes(name));
  if (unknown) throw new Error(`Unknown scenario "${unknown}"; they are ${names.join(', ')}`);
  for (const name of asked.length > 0 ? asked : names) {
    console.log(`\n== ${name}`);
    const comparison = COMPARISONS[name];
    // One scenario that cannot run here must not cost the others.
    if (comparison) await compare(name, comparison).catch(fail);
    else console.log([200, 2000].map(measureMemory).join('\n'));
  }
  console.log(`\nThe JSON reports and HTML pages are in ${__dirname}`);
}

function fail(error: Error): void {
  console.error(error.message);
  process.exitCode = 1;
}

main(process.argv.slice(2)).catch(fail);
