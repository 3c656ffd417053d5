// Measures, on real time, whether derived clocks, pace() and the timers are as precise as a limiter.

import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { checkInteger, checkNumber } from '../../dist/base/check';
import { interruptible } from '../../dist/cli/bench/interrupt';
import { race } from '../../dist/cli/bench/race';
import { makeReport, type Report } from '../../dist/cli/bench/report';
import {
  conditionsLine,
  JITTER_AND_CPU_NOTES,
  machineLines,
  tableCells,
} from '../../dist/cli/bench/text';
import { readFlags } from '../../dist/cli/flags';
import { freshFolder } from '../../scripts/support/shell';
import { bullets, markdownTable } from '../compare/markdown';
import { verdictLine } from '../compare/outcome';
import { BUILT_ON_IT, contenders, NOTES, PLAIN } from './contenders';

const HELP = 'Usage: npm run bench:more -- items [--fps 60] [--rounds 17]';
const ROUND_MS = 1000;
const TARGET_US = 10;

/** So that no loader runs in a contender's process. The output is as deep in the tree as the source. */
function compileContenders(): string {
  const outfile = join(freshFolder('items'), 'contenders.js');
  const entryPoints = [join(__dirname, 'contenders.ts')];
  buildSync({ entryPoints, outfile, format: 'cjs', platform: 'node' });
  return outfile;
}

function verdicts({ rows }: Report): string[] {
  const medianUs = (id: string): number =>
    1000 * (rows.find((row) => row.id === id)?.jitterMs?.p50 ?? NaN);
  return BUILT_ON_IT.map(({ id, name }) => {
    const extraUs = medianUs(id) - medianUs(PLAIN.id);
    const text = `${name}: median jitter is ${extraUs.toFixed(1)} µs above ${PLAIN.name}'s (at most ${TARGET_US})`;
    return verdictLine({ met: extraUs <= TARGET_US, text });
  });
}

async function main(args: string[]): Promise<void> {
  const flags = readFlags(args, { fps: 'string', rounds: 'string', help: 'boolean' });
  if (flags.help) return console.log(HELP);
  const fps = checkNumber('--fps', Number(flags.fps ?? 60), 10, 1000);
  const rounds = checkInteger('--rounds', Number(flags.rounds ?? 17), 1, 1000);
  const scenario = { rates: [fps], loops: 1, workMs: 0, load: 0, durationMs: rounds * ROUND_MS };
  const options = { source: compileContenders(), contenders, rounds };
  const entries = await interruptible((signal) => race(scenario, { ...options, signal }));
  const report = makeReport(entries, scenario);
  const sections = [
    bullets([conditionsLine(scenario), ...machineLines(report), ...JITTER_AND_CPU_NOTES, ...NOTES]),
    markdownTable(tableCells(report)),
    bullets(verdicts(report)),
  ];
  console.log(sections.join('\n\n'));
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
