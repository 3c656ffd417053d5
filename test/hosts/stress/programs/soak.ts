// A steady limiter, a blocking worker, a churn of short-lived waits and a rush of frames.

import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { backendInfo, FrameLimiter, sleep } from 'frame-pacer';
import { growthSince, holdings, input, report } from '../probe';
import { pace } from '../styles';

const PERIOD_MS = 10;
/** A rush of this many rounds is 30,000 frames, a third in each style. */
const RUSH_ROUNDS = 250;
const FRAMES_A_ROUND = 40;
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

/** Runs a fixed number of frames in each style, so that a small leak in each adds up on any host. */
async function rush(rounds) {
  const options = { periodMs: 1, spinMs: 0, statsWindow: 64 };
  const withCallback = async () => {
    const limiter = new FrameLimiter(options);
    await new Promise((resolve) => limiter.start(({ count }) => count < rounds || resolve()));
    await limiter.stop();
  };
  const withIterator = async () => {
    for await (const { count } of new FrameLimiter(options)) if (count === rounds) break;
  };
  await pace('blocking', 0.01, ({ count }) => count < FRAMES_A_ROUND * rounds);
  const loops = Array.from({ length: FRAMES_A_ROUND }, () => [withCallback(), withIterator()]);
  await Promise.all(loops.flat());
}

async function main() {
  const worker = new Worker(__filename);
  await once(worker, 'message');
  let done = false;
  let frames = 0;
  // A stall costs Node's own timer as many ticks as it costs the limiter frames.
  let ticks = 0;
  const yardstick = setInterval(() => ticks++, PERIOD_MS);
  // Where each frame really came, by Node's clock, against where its slot should be. Noise only
  // ever delays a frame, so the least offset in a stretch of frames shows where the grid lies.
  let leastOffsetMs = Infinity;
  pace('callback', PERIOD_MS, ({ slot }) => {
    const offsetMs = Number(process.hrtime.bigint()) / 1e6 - slot * PERIOD_MS;
    leastOffsetMs = Math.min(leastOffsetMs, offsetMs);
    return ++frames && !done;
  });

  await Promise.all([churn(input.durationMs * 0.25), rush(RUSH_ROUNDS)]);
  const offsetAtFirstMs = leastOffsetMs;
  const before = await holdings();
  await Promise.all([churn(input.durationMs * 0.5), rush(RUSH_ROUNDS)]);
  leastOffsetMs = Infinity;
  await churn(input.durationMs * 0.25);
  const driftMs = leastOffsetMs - offsetAtFirstMs;
  const growth = await growthSince(before);
  report({ frames, ticks, driftMs, waker: backendInfo().waker, growth });
  clearInterval(yardstick);
  done = true;
  await worker.terminate();
}

if (isMainThread) main();
else pace('blocking', 20, ({ count }) => count > 1 || parentPort.postMessage('pacing'));
