import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { backendInfo } from '../..';
import { BUILT_IN, type Contender, canRunIn, isOurs, MAIN_IDS, OURS, WORKING } from './contenders';
import { csvLines } from './csv';
import { htmlPage } from './html';
import { interruptible } from './interrupt';
import { HELP, readBenchOptions } from './options';
import { type Run, race, type Scenario } from './race';
import { figuresOf, makeReport, rowOf } from './report';
import { formatReport } from './text';

export async function benchCommand(args: string[]): Promise<void> {
  const options = readBenchOptions(args);
  const { leastSamples, priority, json, csv, html, help } = options;
  if (help) return console.log(HELP);
  // Loading the addon here makes any trouble with it show once, and at once.
  backendInfo();

  const withPriority = (contender: Contender): Contender =>
    priority && isOurs(contender) ? { ...contender, priority } : contender;
  const measure = async (scenario: Scenario, contenders: Contender[]): Promise<Run> => ({
    scenario,
    entries: await interruptible((signal) =>
      race(scenario, {
        source: require.resolve('./contenders'),
        contenders: contenders.filter(canRunIn(scenario)).map(withPriority),
        needsMore: (entry) =>
          MAIN_IDS.includes(entry.contender.id) && rowOf(entry, scenario).samples < leastSamples,
        signal,
      }),
    ),
  });
  const idle = await measure(options.scenario, [...OURS, ...BUILT_IN]);
  const working = await measure(options.working, WORKING);

  const report = { ...makeReport(idle.entries, idle.scenario), working: figuresOf(working) };
  // One output that fails must not cost the others, which took as long to measure.
  const failures: string[] = [];
  const save = (what: string, writing: Promise<void>): Promise<unknown> =>
    writing.catch((error) => failures.push(`cannot write to ${what}: ${error.message}`));
  const text = json ? JSON.stringify(report, null, 2) : formatReport(report);
  // Unlike `console.log`, a write reports a failure such as a full disk, so it can be named below.
  const stdout = process.stdout.on('error', () => {});
  await save('standard output', promisify<string, void>(stdout.write).call(stdout, `${text}\n`));
  if (csv)
    await save(JSON.stringify(csv), pipeline(csvLines([idle, working]), createWriteStream(csv)));
  if (html) await save(JSON.stringify(html), writeFile(html, htmlPage([working, idle], report)));
  if (failures.length > 0) throw new Error(failures.join('; '));
}
