// Jobs on the real clock's policy, in the scripted event loop. Unlike a virtual clock, that loop
// orders a job's slices, the program's handlers and our wakes as Node does.

import { expect, onTestFinished, test, vi } from 'vitest';
import { betweenFrames, FrameLimiter } from '../../../lib';
import { host } from '../../../lib/platform/host';
import { setDefaultClock } from '../../../lib/testing';
import { workingProgram } from '../../support/working-program';

function programWithJobs(script) {
  const program = workingProgram(script);
  const { os, clock } = program;
  setDefaultClock(clock);
  vi.spyOn(host, 'nextTurn').mockImplementation(
    () => new Promise((resolve) => os.setImmediate(resolve)),
  );
  vi.spyOn(host, 'setTimeout').mockImplementation((callback, ms) => {
    let isCancelled = false;
    os.deliver(os.time + ms, () => isCancelled || callback());
    return () => {
      isCancelled = true;
    };
  });
  onTestFinished(() => {
    setDefaultClock(null);
    vi.restoreAllMocks();
  });

  /** Starts a job, and returns the times at which its steps begin. */
  function job(stepMs, stepCount = Infinity) {
    const steps = [];
    function* work() {
      while (steps.push(os.time) <= stepCount) yield os.work(stepMs);
    }
    betweenFrames(work());
    return steps;
  }
  return { ...program, job };
}

test('jobs that are started in every frame run', async () => {
  const { run, job } = programWithJobs();
  const jobs = [];
  new FrameLimiter({ fps: 60 }).start(() => void jobs.push(job(0.1, 3)));
  await run(510);
  expect(jobs.map((steps) => steps.length)).toEqual(Array(30).fill(4));
});

test('short jobs that are awaited one after another do not each wait for a frame', async () => {
  const { os, run, loop } = programWithJobs();
  loop({ fps: 60 }, 2);
  let done = 0;
  (async () => {
    for (; done < 100; done++) await betweenFrames({ next: () => ({ done: !os.work(0.2) }) });
  })();
  expect([(await run(150)).lateShare, done]).toEqual([0, 100]);
});

test.each([2, 30])('a job with steps of %d ms runs beside one that fills the gaps', async (ms) => {
  const { run, loop, job } = programWithJobs();
  loop({ fps: 60 }, 2);
  job(0.01);
  await run(100);
  const steps = job(ms);
  await run(1000);
  expect(steps.length).toBeGreaterThanOrEqual(10);
});

test.each([
  ['in Node', {}],
  ['in a host with no call after a batch', { seesBatches: false }],
])('%s, the hold is learned and kept while a job runs', async (_, script) => {
  const { run, loop, job } = programWithJobs(script);
  loop({ fps: 60 }, 2);
  const steps = job(0.1);
  await run(2000, 400, 0.6);
  steps.length = 0;
  const { lateShare } = await run(7000, 400, 0.6);
  expect(lateShare).toBeLessThan(0.03);
  // Frames and handlers take 36% of the time, and holds may take 25%.
  expect((steps.length * 0.1) / 7000).toBeGreaterThan(0.39);
});

test("a job's own steps teach the thread no hold", async () => {
  const { run, loop, job } = programWithJobs();
  loop({ fps: 60 }, 2);
  job(0.3);
  expect(await run(3000)).toMatchObject({ holdsMs: [], lateShare: 0 });
});

test.each([0.1, 2.6])('steps of %d ms run beside a loop that only spins', async (ms) => {
  const { run, loop, job } = programWithJobs();
  loop({ fps: 60, spinMs: Infinity }, 2);
  const steps = job(ms);
  expect((await run(1000)).lateShare).toBe(0);
  expect(steps.length * ms).toBeGreaterThan(200);
});

test.each([
  ['is uncapped', { fps: Infinity }, 5],
  ['overruns', { fps: 100 }, 12],
])('short steps get whole slices beside a loop that %s', async (_, options, workMs) => {
  const { run, loop, job } = programWithJobs();
  loop(options, workMs);
  const steps = job(0.01);
  await run(1100);
  expect(steps.length * 0.01).toSatisfy((ms) => ms > 10 && ms < 20);
});

test('a job that waits for a frame goes on when its only loop is paused', async () => {
  const { run, loop, job } = programWithJobs();
  const limiter = loop({ fps: 25 });
  await run(1);
  const steps = job(1, 20);
  await run(10);
  expect(steps).toEqual([]);
  limiter.pause();
  await run(70);
  expect(steps).toHaveLength(21);
});

test('beside a slow loop, a job starts at once and delays no frame', async () => {
  const { run, loop, job } = programWithJobs();
  loop({ fps: 1 });
  const steps = job(30);
  expect((await run(3000)).lateShare).toBe(0);
  expect([steps[0], steps.length > 90]).toEqual([0, true]);
});
