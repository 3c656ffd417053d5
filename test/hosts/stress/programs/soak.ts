// A steady limiter, a blocking worker and a churn of short-lived waits, for a long time.

import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { backendInfo, FrameLimiter, sleep } from 'frame-pacer';
import { growthSince, holdings, input, report } from '../probe';
import { pace } from '../styles';

const PERIOD_MS = 10;
const lifetime = new AbortController().signal;

async function churnOnce(round) {
  const limiter = new FrameLimiter({ fps: 100, statsWindow: 64, signal: lifetime });
  limiter.start(round % 2 ? () => {} : () => sleep(1));
  await sleep(15, { signal: lifetime });
  limiter.fps = 200;
  limiter.setCap('battery', 50);
  limiter.pause();
  await sleep(1e6, { signal: AbortSignal.timeout(5) }).catch(() => {});
  limiter.resume({ keepGrid: round % 3 === 0 });
  await sleep(25);
  limiter.stats();
  await limiter.stop();
}

async function churn(durationMs) {
  const end = performance.now() + durationMs;
  for (let round = 0; performance.now() < end; round++) await churnOnce(round);
}

async function main() {
  const worker = new Worker(__filename);
  await once(worker, 'message');
  let done = false;
  let frames = 0;
  // Where each frame really came, by Node's clock, against where its slot should be. Noise only
  // ever delays a frame, so the least offset in a stretch of frames shows where the grid lies.
  let leastOffsetMs = Infinity;
  pace('callback', PERIOD_MS, ({ slot }) => {
    const offsetMs = Number(process.hrtime.bigint()) / 1e6 - slot * PERIOD_MS;
    leastOffsetMs = Math.min(leastOffsetMs, offsetMs);
    return ++frames && !done;
  });

  await churn(input.durationMs * 0.25);
  const offsetAtFirstMs = leastOffsetMs;
  const before = await holdings();
  await churn(input.durationMs * 0.5);
  leastOffsetMs = Infinity;
  await churn(input.durationMs * 0.25);
  const driftMs = leastOffsetMs - offsetAtFirstMs;
  report({ frames, driftMs, waker: backendInfo().waker, growth: await growthSince(before) });
  done = true;
  await worker.terminate();
}

if (isMainThread) main();
else pace('blocking', 20, ({ count }) => count > 1 || parentPort.postMessage('pacing'));
