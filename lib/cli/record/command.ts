// `record` uses three processes: the program, whose threads write journals (preload.ts); a reporter,
// which reads them (report.ts); and a witness, which tells where a signal went (witness.ts).

import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { draftFor } from '../../trace/whole-file';
import { HELP, readRecordOptions } from './options';
import { endLike, runProgram } from './program';
import { cleanUp, type ReportJob, recordingEnvironment } from './settings';
import { ECHO_MS, ENDING, IS_WINDOWS, outliveTerminal } from './signals';
import { Witness } from './witness';

/** Quotes a word of the command line as it would be typed in a shell. */
function quote(word: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return IS_WINDOWS ? `"${word.replaceAll('"', '\\"')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The reporter runs without V8's helper threads, which would take cores from the program. */
function startReporter(job: ReportJob): ChildProcess {
  return fork(require.resolve('./report'), {
    execArgv: ['--single-threaded'],
    env: { ...process.env, NODE_OPTIONS: '', REPORT_JOB: JSON.stringify(job) },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}

/**
 * Once the program has ended, only a second signal gives up the save, and a closing terminal never
 * does. A signal in the first moments is ignored, as it may be the one that ended the program.
 */
function giveUpIfAskedTwice(giveUp: () => void): void {
  let lastAt = performance.now();
  let asked = 0;
  function hear(signal: NodeJS.Signals): void {
    if (signal === 'SIGHUP' || performance.now() - lastAt < ECHO_MS) return;
    lastAt = performance.now();
    if (++asked === 1) return void console.error('frame-pacer: finishing. Ctrl+C again gives up.');
    giveUp();
    endLike({ code: null, signal });
    process.exit();
  }
  for (const signal of ENDING) process.on(signal, hear);
}

/** Everything that it prints goes to stderr, because stdout is the program's. */
export async function recordCommand(args: string[]): Promise<void> {
  const options = readRecordOptions(args);
  if (!options) return console.log(HELP);
  outliveTerminal();
  const { commandLine, out, maxFrames, profile } = options;
  const output = out === undefined ? undefined : { path: out, draft: draftFor(out) };

  // The program may change its folder, so a relative TMPDIR is resolved here.
  const folder = mkdtempSync(resolve(tmpdir(), 'frame-pacer-record-'));
  const command = commandLine.map(quote).join(' ');
  const job = { folder, profile, maxFrames, output, command, recordedAt: new Date().toISOString() };
  const reporter = startReporter(job);
  const reported = once(reporter, 'exit');
  const witness = new Witness(commandLine);
  function end(): void {
    witness.dismiss();
    reporter.kill('SIGKILL');
    cleanUp(job);
  }
  try {
    await Promise.all([witness.ready, Promise.race([once(reporter, 'message'), reported])]);
    const env = recordingEnvironment({ folder, profile }, require.resolve('./preload'));
    const ending = await runProgram(commandLine, env, witness);
    witness.dismiss();
    giveUpIfAskedTwice(end);
    if (reporter.connected) reporter.disconnect();
    const [code, signal] = await reported;
    if (signal) throw new Error(`the recording is lost: the process that held it got ${signal}`);
    endLike(code === 0 ? ending : { code, signal });
  } finally {
    end();
  }
}
