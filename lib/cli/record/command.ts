import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { hrtimeMs } from '../../trace/evidence';
import { draftFor } from '../../trace/whole-file';
import { HELP, readRecordOptions } from './options';
import { endLike, runProgram } from './program';
import type { ReportJob } from './report';
import { recordingEnvironment } from './settings';
import { ECHO_MS, ENDING, IS_WINDOWS } from './signals';
import { Witness } from './witness';

/** As it would be typed. */
function quote(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return IS_WINDOWS ? `"${word.replaceAll('"', '\\"')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Begins to read the journals. The function that it gives is for when the program has ended. */
function startReport(job: ReportJob): () => Promise<void> {
  const worker = new Worker(require.resolve('./report'), { workerData: job });
  worker.on('message', (text) => console.error(text)).unref();
  const exited = once(worker, 'exit');
  // A failure waits until the program has ended.
  exited.catch(() => {});
  return async () => {
    worker.ref();
    worker.postMessage(hrtimeMs());
    await exited;
  };
}

/** The signal that ended the program may still be on its way to us, so the first moments are deaf. */
function endOnNextSignal(cleanUp: () => void): void {
  const end = (signal: NodeJS.Signals): void => {
    cleanUp();
    endLike({ code: null, signal });
    process.exit();
  };
  const deafUntil = performance.now() + ECHO_MS;
  for (const signal of ENDING) {
    process.on(signal, () => performance.now() > deafUntil && end(signal));
  }
}

/** Everything that it prints goes to stderr, because stdout is the program's. */
export async function recordCommand(args: string[]): Promise<void> {
  const options = readRecordOptions(args);
  if (!options) return console.log(HELP);
  const { commandLine, out, maxFrames, profile } = options;
  const output = out === undefined ? undefined : { path: out, draft: draftFor(out) };

  // Windows signals every process of the console, and ends a Node's children with it.
  const witness = IS_WINDOWS ? undefined : new Witness(commandLine);
  const paths = output ? [output.draft] : [];
  function cleanUp(): void {
    witness?.dismiss();
    for (const path of paths) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
  try {
    await witness?.ready;
    // The program may change its folder, so a relative TMPDIR is resolved here.
    const folder = mkdtempSync(resolve(tmpdir(), 'frame-pacer-record-'));
    paths.push(folder);
    const env = recordingEnvironment({ folder, maxFrames, profile }, require.resolve('./preload'));
    const recordedAt = new Date().toISOString();
    const program = runProgram(commandLine, env, witness);
    witness?.guard({ pid: program.pid, paths });
    const command = commandLine.map(quote).join(' ');
    const report = startReport({ folder, maxFrames, output, recordedAt, command });
    const ending = await program.ending;
    witness?.guard({ pid: undefined, paths });

    endOnNextSignal(cleanUp);
    await report();
    endLike(ending);
  } finally {
    cleanUp();
  }
}
