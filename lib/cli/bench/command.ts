import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { backendInfo } from '../..';
import { BUILT_IN, OURS } from './contenders';
import { csvLines } from './csv';
import { htmlPage } from './html';
import { interruptible } from './interrupt';
import { HELP, readBenchOptions } from './options';
import { clearProgress, showProgress } from './progress';
import { race } from './race';
import { makeReport } from './report';
import { formatReport } from './text';

export async function benchCommand(args: string[]): Promise<void> {
  const { scenario, leastSamples, priority, json, csv, html, help } = readBenchOptions(args);
  if (help) return console.log(HELP);
  // Loading the addon here makes any trouble with it show once, and at once.
  backendInfo();

  const ours = OURS.map((contender) => (priority ? { ...contender, priority } : contender));
  const entries = await interruptible((signal) =>
    race(scenario, {
      source: require.resolve('./contenders'),
      contenders: [...ours, ...BUILT_IN].filter(({ blocks }) => scenario.loops === 1 || !blocks),
      leastSamples,
      signal,
      onProgress: showProgress,
    }).finally(clearProgress),
  );

  const report = makeReport(entries, scenario);
  // One output that fails must not cost the others, which took as long to measure.
  const failures: string[] = [];
  const save = (what: string, writing: Promise<void>): Promise<unknown> =>
    writing.catch((error) => failures.push(`cannot write to ${what}: ${error.message}`));
  const text = json ? JSON.stringify(report, null, 2) : formatReport(report);
  await save('standard output', print(text));
  if (csv)
    await save(JSON.stringify(csv), pipeline(csvLines(entries, scenario), createWriteStream(csv)));
  if (html) await save(JSON.stringify(html), writeFile(html, htmlPage(entries, report)));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

/** Unlike `console.log`, this reports a failure, such as a full disk. */
function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.once('error', reject);
    process.stdout.write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}
