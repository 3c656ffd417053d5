// Whether a recording's memory stays flat, while loops and workers come and go.

import { execFileSync, spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';
import { COMMAND, collectGarbage, printTable, target } from './support';

const MOST_MB = { within: 40, command: 250 };
const MATCH = `const limiter = new (require('frame-pacer').FrameLimiter)({ fps: Infinity });
  while (limiter.waitSync().count < 20_000); limiter.stop();`;

function withinMb(frames: number): number {
  const recording = recordFrames();
  for (let room = 0; room < frames / 1000; room++) {
    const limiter = new FrameLimiter({ fps: Infinity, name: `room-${room}` });
    while (limiter.waitSync().count < 1000);
    limiter.stop();
  }
  // The second collection waits for the first to free its buffers.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  recording.stop();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** The peak of the process that holds the recording. */
async function commandMb(matches: number): Promise<number> {
  const server = `(function next(left) {
    if (left) new worker_threads.Worker(${JSON.stringify(MATCH)}, { eval: true }).on('exit', () => next(left - 1));
  })(${matches})`;
  const command = spawn(process.execPath, [...COMMAND, '-e', server], { stdio: 'ignore' });
  const reporter = new RegExp(`^ *${command.pid} +(\\d+) .*report\\.js$`, 'm');
  let peakKb = 0;
  for (; (command.exitCode ?? command.signalCode) === null; await delay(100)) {
    const list = execFileSync('ps', ['-A', '-ww', '-o', 'ppid=,rss=,args='], { encoding: 'utf8' });
    peakKb = Math.max(peakKb, Number(reporter.exec(list)?.[1] ?? 0));
  }
  return peakKb / 1000 || NaN;
}

const rows = [['', 'MB']];
function add(name: string, megabytes: number, most: number): void {
  rows.push([name, megabytes.toFixed(0)]);
  target(name, megabytes, most);
}
add('`recordFrames()`, 10 million frames: heap and buffers', withinMb(1e7), MOST_MB.within);
commandMb(150).then((megabytes) => {
  add('The command, 150 workers: peak resident', megabytes, MOST_MB.command);
  printTable('Memory', 'A loop lasts 1,000 frames, and a worker 20,000.', rows);
});
