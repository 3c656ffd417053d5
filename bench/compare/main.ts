// The comparison with another build, the floors, the built-in timers and the peers.

import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { interruptible } from '../../dist/cli/bench/interrupt';
import { JITTER_AND_CPU_NOTES, machineLines } from '../../dist/cli/bench/text';
import { describeSetting } from '../../dist/cli/setting';
import { compare } from './compare';
import { contenders } from './contenders';
import { compareBetweenFrames, compareCrowdMemory, compareReadable } from './live';
import { compareLoadCost } from './load-cost';
import { bullets } from './markdown';
import { compareMemory } from './memory';
import { checkKnown, HELP, type Options, type PROBED, readOptions } from './options';
import { anyMissed, type Outcome, section, summary } from './outcome';
import { AGAINST_VARIABLE, RESULTS, ROOT } from './paths';
import { rangesSection } from './ranges';
import { COMPARISONS } from './scenarios';
import { compareStatsCost } from './stats-cost';
import type { Verdict } from './targets';

const NOTES = [
  ...JITTER_AND_CPU_NOTES,
  '± is two standard errors over paired rounds.',
  'The timer models are simulated, by `npm run bench:more -- models`.',
];

type Probed = (typeof PROBED)[number];

const PROBERS: Record<Probed, (options: Options) => Outcome> = {
  readable: compareReadable,
  'between-frames': compareBetweenFrames,
  'crowd-memory': compareCrowdMemory,
  memory: compareMemory,
  stats: compareStatsCost,
  load: compareLoadCost,
};

async function run(name: string, options: Options): Promise<Outcome> {
  const comparison = COMPARISONS[name];
  if (comparison) return interruptible((signal) => compare(comparison, options, signal));
  return PROBERS[name as Probed](options);
}

async function main(args: string[]): Promise<void> {
  const options = readOptions(args);
  const ids = contenders.map(({ id }) => id);
  if (options.help) return console.log(`${HELP}\n\nContenders: ${ids.join(', ')}`);
  checkKnown('contender', options.chosenIds ?? [], ids);
  if (options.against) process.env[AGAINST_VARIABLE] = options.against;

  // A quick look must not overwrite the results of a long run.
  const folder = options.full ? RESULTS : join(RESULTS, 'partial');
  const transcript = join(folder, 'last-run.md');
  mkdirSync(folder, { recursive: true });
  writeFileSync(transcript, '');
  const print = (text: string): void => {
    console.log(`${text}\n`);
    appendFileSync(transcript, `${text}\n\n`);
  };

  print(bullets([...machineLines(describeSetting()), ...NOTES]));
  const verdicts = new Map<string, Verdict[]>();
  const outcomes = new Map(options.names.map((name) => [name, [] as Outcome[]]));
  // The runs of one scenario are as far apart as they can be, so that they meet different spells.
  const runs = Array.from({ length: options.repeat }, (_, index) =>
    options.names.map((name) => ({ name, label: index > 0 ? `${name}-run-${index + 1}` : name })),
  );
  for (const { name, label } of runs.flat()) {
    try {
      const outcome = await run(name, options);
      const md = section(label, outcome);
      print(md);
      verdicts.set(label, outcome.verdicts);
      outcomes.get(name)?.push(outcome);
      const files = { ...outcome.files, md, json: JSON.stringify(outcome.data, null, 2) };
      for (const [extension, text] of Object.entries(files)) {
        writeFileSync(join(folder, `${label}.${extension}`), `${text.trimEnd()}\n`);
      }
    } catch (error) {
      // One scenario that cannot run here must not cost the others.
      const { message } = error as Error;
      fail(`${label}: ${message}`);
      verdicts.set(label, [{ met: null, text: message }]);
    }
  }
  for (const [name, all] of outcomes) if (all.length > 1) print(rangesSection(name, all));
  print(summary(verdicts));
  if (anyMissed(verdicts)) process.exitCode = 1;
  const minutes = (process.uptime() / 60).toFixed(1);
  console.error(`That took ${minutes} minutes. The results are in ${relative(ROOT, folder)}`);
}

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

main(process.argv.slice(2)).catch((error: Error) => fail(error.message));
