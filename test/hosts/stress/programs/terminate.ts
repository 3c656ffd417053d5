// Terminates one worker for each step of a plan, two at a time.

import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { backendInfo } from 'frame-pacer';
import { growthSince, holdings, input, report } from '../probe';
import { ASYNC_STYLES, pace } from '../styles';

const wakers = new Set();
let terminated = 0;
let slowestMs = 0;

async function terminateOne({ style, periodMs, from, afterMs }) {
  const worker = new Worker(__filename, { workerData: { style, periodMs } });
  if (from === 'online') await once(worker, 'online');
  if (from === 'waiting') wakers.add(...(await once(worker, 'message')));
  await delay(afterMs);
  const began = performance.now();
  await worker.terminate();
  slowestMs = Math.max(slowestMs, performance.now() - began);
  terminated += 1;
}

function terminateAll(steps) {
  const lane = async () => {
    while (steps.length > 0) await terminateOne(steps.pop());
  };
  return Promise.all([lane(), lane()]);
}

async function main() {
  const { plan, hostPaces } = input;
  let done = false;
  let hostFrames = 0;
  // Without a limiter here, the addon is unloaded whenever no worker has it.
  if (hostPaces) pace('callback', 5, () => ++hostFrames && !done);

  await terminateAll(plan.splice(0, plan.length / 4));
  const before = await holdings();
  await terminateAll(plan);
  const growth = await growthSince(before);
  report({ terminated, slowestMs, hostFrames, wakers: [...wakers], growth });
  done = true;
}

if (isMainThread) {
  main();
} else {
  const { style, periodMs } = workerData;
  const announce = () => parentPort.postMessage(backendInfo().waker);
  // A blocking loop never returns, and an async one has opened its waker by the time it does.
  if (!ASYNC_STYLES.includes(style)) announce();
  pace(style, periodMs);
  announce();
}
