import { DEFAULT_MAX_FRAMES, MOST_FRAMES } from '../../trace/evidence';
import { formatOf } from '../../trace/save';
import { readFlags } from '../flags';
import { readCount } from '../quantities';
import { checkWritable } from '../writable';

export const HELP = `Usage: frame-pacer record [flags] -- COMMAND [ARGUMENTS]

Runs a program, records every loop in it, and says why each late frame was late.

  --out FILE      Save the recording as .html (a page), .json (for Perfetto) or .csv
  --profile       Name the function behind each late frame, at some cost in CPU
  --max-frames N  Keep the latest N frames, of all threads together (default ${DEFAULT_MAX_FRAMES})
  --help          Print this

For example: frame-pacer record --profile --out ticks.html -- node server.js`;

const FLAGS = {
  out: 'string',
  profile: 'boolean',
  'max-frames': 'string',
  help: 'boolean',
} as const;

/** The command begins after `--`, or else at the first word that is no flag or flag's value. */
function split(args: string[]): [flags: string[], command: string[]] {
  let at = 0;
  while (args[at]?.startsWith('-') && args[at] !== '--') {
    const takesValue = FLAGS[args[at]?.slice(2) as keyof typeof FLAGS] === 'string';
    at += takesValue && args[at + 1] !== '--' ? 2 : 1;
  }
  return [args.slice(0, at), args.slice(args[at] === '--' ? at + 1 : at)];
}

/** Undefined for `--help`. */
export function readRecordOptions(args: string[]) {
  const [flagArgs, commandLine] = split(args);
  const { out, profile = false, help, 'max-frames': maxFrames } = readFlags(flagArgs, FLAGS);
  if (help) return undefined;
  if (!commandLine[0]) {
    throw new Error('record needs a command to run, as in: frame-pacer record -- node server.js');
  }
  if (out !== undefined) formatOf('--out', out);
  return {
    commandLine,
    out: checkWritable('--out', out),
    profile,
    maxFrames: readCount('--max-frames', maxFrames ?? `${DEFAULT_MAX_FRAMES}`, 1, MOST_FRAMES),
  };
}
