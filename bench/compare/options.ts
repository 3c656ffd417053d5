import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readCount } from '../../dist/cli/quantities';
import { COMPARISONS, type Comparison } from './scenarios';

/** The scenarios that are no race between contenders. */
export const PROBED = [
  'readable',
  'between-frames',
  'crowd-memory',
  'memory',
  'stats',
  'load',
] as const;
const NAMES = [...Object.keys(COMPARISONS), ...PROBED];

export const HELP = `Usage: npm run bench:compare -- [scenario...] [flags]

Scenarios: ${NAMES.join(', ')}.
All of them take under half an hour. Each is printed as Markdown when it ends, and saved in
.cache/comparison/. A run with any flag but --only, --repeat or --against is saved in partial/ below that.
The exit code is 1 if a target is missed. An aim is only printed.

  --short           Fewer rounds, and only the contenders that the targets need
  --only A,B        Run only these scenarios, which is the same as naming them
  --contenders A,B  Run these contenders instead of the scenario's own
  --rounds N        Rounds for each contender
  --repeat N        Do the whole run N times, and print each figure's range
  --against PATH    Add another built checkout, as the contenders against and against-blocking.
                    The targets that compare with the last release are judged only with this
  --help            Print this`;

export type Options = ReturnType<typeof readOptions>;

const splitLists = (lists: string[]): string[] =>
  lists.flatMap((list) => list.split(/[\s,]+/).filter(Boolean));

export function readOptions(args: string[]) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      short: { type: 'boolean', default: false },
      only: { type: 'string', multiple: true },
      contenders: { type: 'string', multiple: true },
      rounds: { type: 'string' },
      repeat: { type: 'string', default: '1' },
      against: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const { short, help } = values;
  const names = splitLists([...positionals, ...(values.only ?? [])]);
  checkKnown('scenario', names, NAMES);
  const chosenIds = values.contenders && splitLists(values.contenders);
  // npm runs scripts from the project's root, and says where the user was.
  const against = values.against && resolve(process.env.INIT_CWD ?? '', values.against);
  if (against && !existsSync(join(against, 'dist/index.js'))) {
    throw new Error(`--against needs a built checkout, but ${against} has no dist/index.js`);
  }
  if (!against && chosenIds?.some((id) => id.startsWith('against'))) {
    throw new Error('The contenders against and against-blocking need --against PATH');
  }
  const rounds =
    values.rounds === undefined ? undefined : readCount('--rounds', values.rounds, 1, 1000);
  const usual = NAMES.filter((name) => !(short && COMPARISONS[name]?.fullOnly));
  return {
    names: names.length > 0 ? [...new Set(names)] : usual,
    /** Only such a run gives the figures that the manual quotes. */
    full: !(short || chosenIds || rounds),
    short,
    chosenIds,
    rounds,
    repeat: readCount('--repeat', values.repeat, 1, 100),
    against,
    help,
  };
}

/** Each of our modes, with the same mode of the build given to --against. */
export const AGAINST = Object.entries({ async: 'against', blocking: 'against-blocking' });

export function idsToRun(
  { targets, aims = [], others }: Comparison,
  { short, chosenIds, against }: Options,
): string[] {
  if (chosenIds) return chosenIds;
  const ids = targets.flatMap((target) => target.ids);
  if (!short || ids.length === 0) ids.push(...aims.flatMap((aim) => aim.ids), ...others);
  if (!against) return ids.filter((id) => !id.startsWith('against'));
  return [...ids, ...AGAINST.filter(([id]) => ids.includes(id)).map(([, rival]) => rival)];
}

export function checkKnown(kind: string, asked: string[], known: string[]): void {
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Error(`Unknown ${kind} "${unknown}"; they are ${known.join(', ')}`);
  }
}
