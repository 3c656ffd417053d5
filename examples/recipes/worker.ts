// A limiter on a thread of its own, where the main thread's work and garbage cannot delay it.

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { FrameLimiter, setThreadPriority, sleepSync } from 'frame-pacer';

// A blocking loop never receives a message, so the threads talk through shared memory.
const STOP = 0;
const FRAMES = 1;

async function pace({ shared, port }: { shared: Int32Array; port: number }): Promise<void> {
  // Connect first. An unconnected socket needs the event loop for each packet, and would send none.
  const socket = createSocket('udp4').unref();
  socket.connect(port, '127.0.0.1');
  await once(socket, 'connect');

  setThreadPriority('high');
  const limiter = new FrameLimiter({ fps: 250 });
  while (Atomics.load(shared, STOP) === 0) {
    const frame = limiter.waitSync();
    socket.send(`frame ${frame.count}`);
    Atomics.store(shared, FRAMES, frame.count);
  }
  parentPort?.postMessage(limiter.stats());
}

async function main(): Promise<void> {
  const receiver = createSocket('udp4').bind(0, '127.0.0.1');
  await once(receiver, 'listening');
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(__filename, { workerData: { shared, port: receiver.address().port } });
  const firstPacket = String((await once(receiver, 'message'))[0]);

  // The main thread is stuck for a second, and the worker goes on regardless.
  const before = Atomics.load(shared, FRAMES);
  sleepSync(1000);
  const framesWhileStuck = Atomics.load(shared, FRAMES) - before;

  Atomics.store(shared, STOP, 1);
  const [stats] = await once(worker, 'message');
  receiver.close();
  console.log(JSON.stringify({ firstPacket, framesWhileStuck, stats }, null, 2));
}

if (isMainThread) main();
else pace(workerData);
