// The comparison with the released build, the floors, the built-in timers and the peers.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { htmlPage } from '../../dist/cli/bench/html';
import { interruptible } from '../../dist/cli/bench/interrupt';
import { formatReport, headingLines, tableCells } from '../../dist/cli/bench/text';
import { formatTable } from '../../dist/cli/table';
import { compare } from './compare';
import { contenders } from './contenders';
import { markdownTable } from './markdown';
import { compareMemory } from './memory';
import { checkKnown, HELP, type Options, readOptions } from './options';
import { AGAINST_VARIABLE, RESULTS } from './paths';
import { COMPARISONS } from './scenarios';
import type { Verdict } from './targets';

const verdictLine = ({ met, text }: Verdict): string => `${met ? 'met   ' : 'MISSED'} ${text}`;
const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');

/** Prints one scenario's results, and returns the files to save, by extension. */
async function run(name: string, options: Options): Promise<Record<string, string>> {
  const comparison = COMPARISONS[name];
  if (!comparison) {
    const { table, verdicts, report } = compareMemory(options.against);
    const lines = verdicts.map(verdictLine);
    console.log([formatTable(table), '', ...lines].join('\n'));
    return {
      json: JSON.stringify(report, null, 2),
      md: [markdownTable(table), bullets(lines)].join('\n\n'),
    };
  }
  const { entries, report, verdicts, remarks } = await interruptible((signal) =>
    compare(comparison, options, signal),
  );
  const lines = [...verdicts.map(verdictLine), ...remarks];
  console.log([formatReport(report), '', ...lines].join('\n'));
  return {
    json: JSON.stringify(report, null, 2),
    md: [bullets(headingLines(report)), markdownTable(tableCells(report)), bullets(lines)].join(
      '\n\n',
    ),
    html: htmlPage(entries, report),
  };
}

async function main(args: string[]): Promise<void> {
  const options = readOptions(args);
  const ids = contenders.map(({ id }) => id);
  if (options.help) return console.log(`${HELP}\n\nContenders: ${ids.join(', ')}`);
  checkKnown('contender', options.chosenIds ?? [], ids);
  if (options.against) process.env[AGAINST_VARIABLE] = options.against;

  // A quick look must not overwrite the results of a long run.
  const folder = options.full ? RESULTS : join(RESULTS, 'partial');
  mkdirSync(folder, { recursive: true });
  for (const name of options.names) {
    console.log(`\n== ${name}`);
    // One scenario that cannot run here must not cost the others.
    const files = await run(name, options).catch(fail);
    for (const [extension, text] of Object.entries(files ?? {})) {
      writeFileSync(join(folder, `${name}.${extension}`), `${text}\n`);
    }
  }
  console.log(`\n± is two standard errors over paired rounds. The results are in ${folder}`);
}

function fail(error: Error): undefined {
  console.error(error.message);
  process.exitCode = 1;
}

main(process.argv.slice(2)).catch(fail);
