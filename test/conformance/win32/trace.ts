// A program whose calls scripts/suites/windows.ts traces. It marks each phase in the trace.

import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { FrameLimiter, now, sleep } from 'frame-pacer';

async function startWorker(job) {
  const source = `const { FrameLimiter, now, sleepSync } = require('frame-pacer');
    now();
    require('node:worker_threads').parentPort.postMessage('ready');
    ${job};`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  return worker;
}

const phases = {
  start: now,
  distant: () => sleep(3_600_000, { signal: AbortSignal.timeout(300) }).catch(() => {}),
  async blocked() {
    const worker = await startWorker('sleepSync(3_600_000)');
    await delay(300);
    await worker.terminate();
  },
  async async() {
    for await (const frame of new FrameLimiter({ fps: 60 })) if (frame.count === 60) break;
  },
  blocking() {
    const limiter = new FrameLimiter({ fps: 60 });
    while (limiter.waitSync().count < 60);
  },
  async worker() {
    const worker = await startWorker('new FrameLimiter({ fps: 60 }).start(() => {})');
    await delay(300);
    await worker.terminate();
  },
};

(async () => {
  for (const [name, body] of Object.entries(phases)) {
    writeSync(2, `PHASE ${name}\n`);
    await body();
    writeSync(2, `PHASE after-${name}\n`);
    await delay(['start', 'distant', 'blocked'].includes(name) ? 0 : 1500);
  }
  writeSync(2, 'PHASE end\n');
})();
