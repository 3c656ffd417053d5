// A long job, such as saving the world, done in slices between a loop's ticks.

import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { FrameLimiter, now, sleepUntil } from 'frame-pacer';

/** Requests and other loops wait for at most one slice. */
const SLICE_MS = 0.5;
/** The thread is left free for this long before a tick: one step, and the limiter's spin. */
const CLEARANCE_MS = 1;

/** Runs `job`, which yields after each small step. `nextTick` gives the loop's next deadline. */
export async function betweenTicks<Result>(
  job: Iterator<unknown, Result>,
  nextTick: () => number,
): Promise<Result> {
  for (;;) {
    await nextTurn();
    if (now() > nextTick() - CLEARANCE_MS) await sleepUntil(nextTick());
    const sliceEnds = Math.min(now() + SLICE_MS, nextTick() - CLEARANCE_MS);
    // At least one step runs, so the job ends even beside a loop that leaves no time.
    do {
      const step = job.next();
      if (step.done) return step.value;
    } while (now() < sliceEnds);
  }
}

/** Ticks run between its steps, so a real job must cope with a world that changes under it. */
function* saveWorld(entities: object[]): Generator<undefined, string> {
  const file = createHash('sha256'); // It stands in for a file or a database.
  for (const entity of entities) {
    file.update(JSON.stringify(entity));
    yield;
  }
  return file.digest('hex');
}

function inOneGo<Result>(job: Iterator<unknown, Result>): Result {
  for (;;) {
    const step = job.next();
    if (step.done) return step.value;
  }
}

async function main(): Promise<void> {
  const entities = Array.from({ length: 200_000 }, (_, id) => ({ id, x: id / 7, y: id / 3 }));
  const limiter = new FrameLimiter({ fps: 120 });
  let nextTick = 0;
  limiter.start((frame) => {
    nextTick = frame.deadline + limiter.periodMs;
  });

  async function measure(save: () => string | Promise<string>): Promise<object> {
    await sleepUntil(now() + 100);
    limiter.resetStats();
    const began = now();
    const checksum = await save();
    const during = { checksum, tookMs: now() - began, ticks: limiter.counts().frames };
    await sleepUntil(now() + 2 * limiter.periodMs);
    return { ...during, worstLatenessMs: limiter.stats().latenessMs?.max };
  }

  const whole = await measure(() => inOneGo(saveWorld(entities)));
  const sliced = await measure(() => betweenTicks(saveWorld(entities), () => nextTick));
  await limiter.stop();
  console.log(JSON.stringify({ whole, sliced }, null, 2));
}

if (require.main === module) main();
