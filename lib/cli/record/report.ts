// The process that reads the journals, and makes the file and the summary. Its work ends when the
// command disconnects, so it saves the recording even if the command is killed.

import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { show } from '../../base/errors';
import { hrtimeMs } from '../../trace/evidence';
import { formatOf } from '../../trace/save';
import { saveWhole } from '../../trace/whole-file';
import { JournalReader } from './journal-reader';
import { cleanUp, type ReportJob } from './settings';
import { outliveTerminal, PASSED_ON } from './signals';
import { formatRecording } from './text';

/** The file comes first, because printing to a terminal or a pipe can fail, or block for good. */
async function report(job: ReportJob): Promise<void> {
  const { output } = job;
  const journals = new JournalReader(job.folder, job.maxFrames);
  process.on('exit', () => cleanUp(job));
  process.send?.('ready');
  await once(process, 'disconnect');
  const threads = journals.finish(hrtimeMs());
  // Ctrl+C also ends a `tee` that reads our output, and a terminal can close.
  process.stderr.on('error', () => {});
  try {
    if (!output) return;
    await saveWhole(output.path, formatOf('--out', output.path)(threads, job), output.draft);
  } catch (error) {
    throw new Error(`cannot write to ${show(output?.path)}: ${(error as Error).message}`);
  } finally {
    console.error(`\n${formatRecording(threads)}`);
  }
  console.error(`\nSaved ${output.path}`);
}

for (const signal of PASSED_ON) process.on(signal, () => {});
outliveTerminal();
// The program must win whenever both want a core.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
report(JSON.parse(process.env.REPORT_JOB as string)).catch((error: Error) => {
  console.error(`frame-pacer: ${error.message}`);
  process.exitCode = 1;
});
