import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { show } from '../../core/errors';
import { writeInSlices } from '../../trace/save';
import { readJournals } from './journal';
import { HELP, readRecordOptions } from './options';
import { endLike, runProgram } from './program';
import { recordingEnvironment } from './settings';
import { formatRecording } from './text';

/** No loop runs in this process, so a save need not be gentle. */
const SLICE_MS = 50;

/** Everything that it prints goes to stderr, because stdout is the program's. */
export async function recordCommand(args: string[]): Promise<void> {
  const options = readRecordOptions(args);
  if (!options) return console.log(HELP);
  const { command, commandArgs, output, maxFrames, profile } = options;

  const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-record-'));
  try {
    const env = recordingEnvironment({ folder, maxFrames, profile }, require.resolve('./preload'));
    const ending = await runProgram(command, commandArgs, env);
    const threads = readJournals(folder, maxFrames);
    if (threads.length === 0) {
      console.error('frame-pacer: nothing to record: no FrameLimiter or GameLoop finished a frame');
    } else {
      console.error(`\n${formatRecording(threads)}`);
      if (output) {
        await writeInSlices(output.path, output.format(threads), SLICE_MS).catch((error) => {
          throw new Error(`cannot write to ${show(output.path)}: ${error.message}`);
        });
        console.error(`\nSaved ${output.path}`);
      }
    }
    endLike(ending);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
