// Runs real loops in one situation, and prints what it saw as JSON. Each run has its own process.

import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import type { Frame } from '../../dist';
import { LOOPBACK } from '../../dist/cli/bench/program';
import { parseUntil } from '../../dist/cli/bench/work';
import { loadFrom } from './paths';

type Library = typeof import('../../dist');

const work = (ms: number): void => parseUntil(performance.now() + ms);

/** With no checkout, it is `setInterval`. */
function startLoop(checkout: string, fps: number, frame: (frame?: Frame) => void): void {
  if (checkout) new (loadFrom<Library>(checkout).FrameLimiter)({ fps }).start(frame);
  else setInterval(frame, 1000 / fps);
}

/** Each of 20 sockets works for 1 ms and has itself sent another byte, so a pass outlasts a period. */
async function framesPerPass(checkout: string): Promise<number> {
  const listener = createServer().listen(0, LOOPBACK);
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  let [reads, frames] = [0, 0];
  for (let n = 0; n < 20; n++) {
    const sender = connect({ port, host: LOOPBACK, noDelay: true });
    const [socket] = (await once(listener, 'connection')) as [Socket];
    socket.on('data', () => {
      sender.write('.');
      work(1);
      // A pass of the event loop reads each socket once.
      if (n === 0) reads++;
    });
    sender.write('.');
  }
  listener.close();
  startLoop(checkout, 60, () => frames++);
  await pause(500);
  [reads, frames] = [0, 0];
  await pause(2000);
  return frames / reads;
}

/** The peak resident size in MB, after half of the time and after all of it. */
async function crowdMegabytes(checkout: string, seconds: number): Promise<number[]> {
  for (let n = 0; n < 20_000; n++) {
    startLoop(checkout, 20, () => {});
    if (n % 100 === 99) await pause(1);
  }
  // The OS's own record of the peak would include the process that this one was forked from.
  const samples: number[] = [];
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; await pause(100)) {
    samples.push(process.memoryUsage.rss() / 1e6);
  }
  return [Math.max(...samples.slice(0, samples.length / 2)), Math.max(...samples)];
}

/** 128 Hz with 2 ms of work, beside an endless job in steps of `stepMs`. With 0 there is no job. */
async function besideJob(checkout: string, stepMs: number) {
  const { betweenFrames, now } = loadFrom<Library>(checkout);
  let [frames, late, jobMs] = [0, 0, 0];
  startLoop(checkout, 128, (frame) => {
    if (now() - (frame as Frame).deadline > 0.05) late++;
    frames++;
    work(2);
  });
  function* job(): Generator<void> {
    for (;;) {
      const began = performance.now();
      work(stepMs);
      jobMs += performance.now() - began;
      yield;
    }
  }
  // The job ends with the process.
  if (stepMs > 0) void betweenFrames(job());
  await pause(700);
  [frames, late, jobMs] = [0, 0, 0];
  const began = performance.now();
  await pause(1500);
  return { late: (100 * late) / frames, job: (100 * jobMs) / (performance.now() - began) };
}

const PROBES = { framesPerPass, crowdMegabytes, besideJob };

export type LiveProbes = typeof PROBES;

const [probe, checkout = '', amount] = process.argv.slice(2);
void PROBES[probe as keyof LiveProbes](checkout, Number(amount)).then((result) =>
  process.stdout.write(JSON.stringify(result), () => process.exit()),
);
