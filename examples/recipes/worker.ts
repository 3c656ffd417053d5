// A limiter on a thread of its own, where the main thread's work and garbage cannot delay it.

import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { FrameLimiter, setThreadPriority, sleepSync } from 'frame-pacer';

// A blocking loop never receives a message, so the threads talk through shared memory.
const STOP = 0;
const FRAMES = 1;

function pace(shared: Int32Array): void {
  setThreadPriority('high');
  const limiter = new FrameLimiter({ fps: 250 });
  parentPort?.postMessage('ready');
  while (Atomics.load(shared, STOP) === 0) {
    const frame = limiter.waitSync();
    Atomics.store(shared, FRAMES, frame.count); // The frame's work goes here.
  }
  parentPort?.postMessage(limiter.stats());
}

async function main(): Promise<void> {
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(__filename, { workerData: shared });
  await once(worker, 'message');

  // The main thread is stuck for a second, and the worker goes on regardless.
  const before = Atomics.load(shared, FRAMES);
  sleepSync(1000);
  const framesWhileStuck = Atomics.load(shared, FRAMES) - before;

  Atomics.store(shared, STOP, 1);
  const [stats] = await once(worker, 'message');
  console.log(JSON.stringify({ framesWhileStuck, stats }, null, 2));
}

if (isMainThread) main();
else pace(workerData);
