import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

// The slow functions use a fixed amount of CPU, so a busy machine makes them longer, never lighter.
const BURN = `const from = cpuUsage(); for (let used = cpuUsage(from); used.user + used.system < 30_000; ) used = cpuUsage(from);`;
const PRELUDE = `function slowHandler() { ${BURN} }
function runChild() { require('node:child_process').execFileSync(process.execPath, ['-e', '']); }
function slowUpdate() { ${BURN} }
function bystander(ms = 1) { for (const end = performance.now() + ms; performance.now() < end; ); }
const { FrameLimiter, now, sleep } = require(${JSON.stringify(root)});
const { recordFrames } = require(${JSON.stringify(join(root, 'dist/trace'))});
const { cpuUsage } = process;
const ballast = () => (globalThis.kept = Array.from({ length: 500000 }, () => ({ next: {} })));`;

const STALLS = 6;
/** Noise can rightly take the blame for a stall, so a measurement is repeated whole. */
const RETRY = { retry: 3 };

const WAYS = {
  'between frames': `limiter.start(() => bystander());
    for (let n = 0; n < ${STALLS}; n++) { await sleep(20); stall(); }
    await sleep(20);`,
  'in its frame': `await new Promise((done) => limiter.start(({ count }) => {
      if (count > 4 * ${STALLS}) done(); else if (count % 4 === 0) stall(); else bystander();
    }));`,
  'in a blocking loop': `for (let n = 1; n <= 4 * ${STALLS} + 2; n++) {
      limiter.waitSync();
      if (n % 4 === 0) stall(); else bystander();
    }`,
  'in another loop': `limiter.start(() => bystander());
    const other = new FrameLimiter({ fps: 50, name: 'other' });
    await new Promise((done) => other.start(({ count }) => {
      if (count > 2 * ${STALLS}) done(other.stop()); else if (count % 2 === 0) stall();
    }));`,
};

/** For each stall, the watched loop's worst miss of those that overlap it. */
async function missesOfStalls(stall, way, { setUp = '', launcher = [] } = {}) {
  const file = join(scratchFolder(), 'server.js');
  writeFileSync(
    file,
    `${PRELUDE}
    (async () => {
      ${setUp};
      const recording = recordFrames({ profile: true });
      const limiter = new FrameLimiter({ fps: 200, name: 'watched' });
      const stalls = [];
      // Innocent code runs first and last in each stall.
      const stall = () => { const from = now(); bystander(3); ${stall}(); bystander(3); stalls.push([from, now()]); };
      ${WAYS[way]}
      await limiter.stop();
      await recording.stop();
      const misses = recording.misses().filter(({ name }) => name === 'watched');
      console.log(JSON.stringify(stalls.map(([from, to]) =>
        misses.find(({ time, latenessMs }) => time > from && time - latenessMs < to))));
      process.exit();
    })();`,
  );
  const [command, ...args] = [...launcher, process.execPath, '--expose-gc', file];
  const { stdout, stderr } = await runCommand(command, args);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const everyTime = (miss) => Array(STALLS).fill(miss);
const FULL = { kind: 'gc', collection: 'major' };

test.for([
  ['slowHandler', 'between frames', { kind: 'code', function: 'slowHandler', line: 1 }],
  ['runChild', 'between frames', { kind: 'code', function: 'runChild', line: 2 }],
  ['slowUpdate', 'in its frame', { kind: 'work', function: 'slowUpdate', line: 3 }],
  ['slowUpdate', 'in a blocking loop', { kind: 'work', function: 'slowUpdate' }],
  ['slowUpdate', 'in another loop', { kind: 'loop', name: 'other', function: 'slowUpdate' }],
  ['gc', 'between frames', FULL],
  ['gc', 'in a blocking loop', FULL],
])('on real time, %s() %s is named every time', RETRY, async ([stall, way, culprit]) => {
  const misses = await missesOfStalls(stall, way, { setUp: stall === 'gc' ? 'ballast()' : '' });
  expect(misses).toMatchObject(everyTime({ culprit }));
});

test.runIf(process.platform === 'linux')(
  'a slow function that shares a core with three busy processes is named, with its wait',
  RETRY,
  async () => {
    const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
    // Each spins until this program has gone.
    const setUp = `for (let n = 0; n < 3; n++) require('node:child_process').spawn(
      'sh', ['-c', 'while kill -0 ' + process.pid + '; do :; done'], { stdio: 'ignore' })`;
    const launcher = ['taskset', '-c', core];
    const misses = await missesOfStalls('slowHandler', 'between frames', { setUp, launcher });
    expect(misses).toMatchObject(everyTime({ culprit: { kind: 'code', function: 'slowHandler' } }));
    for (const { coreWaitMs, culpritMs } of misses) {
      expect(coreWaitMs).toBeGreaterThan(culpritMs / 2);
    }
  },
);

test.skipIf(process.platform === 'win32')(
  'a stopped process is blamed on the OS, and a worker notes that it cannot tell',
  RETRY,
  async () => {
    const file = join(scratchFolder(), 'server.js');
    writeFileSync(
      file,
      `${PRELUDE}
      const { isMainThread, parentPort, Worker } = require('node:worker_threads');
      const { once } = require('node:events');
      const recording = recordFrames();
      const limiter = new FrameLimiter({ fps: 200 }).start(() => {});
      if (!isMainThread) limiter.stop().then(() => parentPort.postMessage(recording.notes()));
      else (async () => {
        const [inWorker] = await once(new Worker(__filename), 'message');
        const stop = 'kill -STOP $PPID; sleep 0.3; kill -CONT $PPID';
        await once(require('node:child_process').spawn('sh', ['-c', stop]), 'exit');
        await sleep(20);
        await limiter.stop();
        console.log(JSON.stringify([recording.misses()[0].culprit, recording.notes(), inWorker]));
      })();`,
    );
    const { stdout } = await runCommand(process.execPath, [file]);
    const [culprit, notes, inWorker] = JSON.parse(stdout);
    expect(culprit).toMatchObject({ kind: 'os', stopped: true });
    expect(notes.join()).not.toContain('SIGSTOP');
    expect(inWorker.join()).toContain('A worker is not told when its process is stopped');
  },
);

// With the profiler's signal let through, libuv would count under a millisecond of each wait.
test('a profiled thread still counts its idle time', async () => {
  const { stdout } = await runCommand(process.execPath, [
    '-e',
    `${PRELUDE}
    recordFrames({ profile: true });
    const limiter = new FrameLimiter({ fps: 10 });
    let before;
    limiter.start(({ count }) => {
      if (count === 1) before = performance.nodeTiming.idleTime;
      if (count < 6) return;
      console.log(performance.nodeTiming.idleTime - before);
      limiter.stop();
    });`,
  ]);
  expect(Number(stdout)).toBeGreaterThan(50);
});
