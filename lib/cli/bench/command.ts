import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { backendInfo } from '../..';
import { BUILT_IN, OURS } from './contenders';
import { csvLines } from './csv';
import { htmlPage } from './html';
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
  const entries = await race(scenario, {
    source: require.resolve('./contenders'),
    contenders: [...ours, ...BUILT_IN].filter(({ blocks }) => scenario.loops === 1 || !blocks),
    leastSamples,
    onProgress: showProgress,
  }).finally(clearProgress);

  const report = makeReport(entries, scenario);
  console.log(json ? JSON.stringify(report, null, 2) : formatReport(report));
  if (csv) await pipeline(csvLines(entries, scenario), createWriteStream(csv));
  if (html) await writeFile(html, htmlPage(entries, report));
}
