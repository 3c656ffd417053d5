// Runs probes on request, in a utility process or a worker thread.

import { parentPort } from 'node:worker_threads';
import { runProbe } from './run-probe';

if (parentPort) {
  const port = parentPort;
  port.on('message', async (call) => port.postMessage(await runProbe(call)));
} else {
  const port = process.parentPort;
  port.on('message', async ({ data }) => port.postMessage(await runProbe(data)));
}
