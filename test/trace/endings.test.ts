// Runs that end badly or late, through the command's journals.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { JournalReader } from '../../lib/cli/record/journal-reader';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const REQUIRE = "const { FrameLimiter } = require('frame-pacer');";
const recordArgs = (script, flags = []) => [
  ...['dist/cli/main.js', 'record', ...flags],
  ...['--', process.execPath, '-e', REQUIRE + script],
];

test.concurrent.skipIf(process.platform === 'win32').for([
  [10, /The last frame on record is frame \d of loop 1/],
  [1, /No frame had finished/],
])(
  'a program that froze in frame %i is called stuck',
  { retry: 2 },
  async ([frame, clue], context) => {
    const script = `new FrameLimiter({ fps: 100 }).start(({ count }) => {
      if (count < ${frame}) return;
      require('node:fs').writeSync(1, 'stuck');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20_000);
    });`;
    const child = spawn(process.execPath, recordArgs(script), { cwd: root });
    context.onTestFinished(() => void child.kill());
    const stderr = child.stderr.setEncoding('utf8').toArray();
    await once(child.stdout, 'data');
    await delay(1500);
    child.kill('SIGINT');
    const [first] = (await stderr).join('').trim().split('\n');
    const [, seconds] = /^The program was stuck for the last ([\d.]+) s/.exec(first);
    expect(Number(seconds)).toBeGreaterThanOrEqual(1);
    expect(first).toMatch(clue);
  },
);

test.concurrent.for([
  ['has nothing left to wait for', 'new Promise(() => {})', true],
  ['calls process.exit()', 'Promise.resolve(0).then(process.exit)', false],
  ['stops its loop', 'limiter.stop()', false],
])(
  'only a frame that Node abandons never finished: a program that %s',
  async ([, promise, isTold]) => {
    const script = `const limiter = new FrameLimiter({ fps: 20, name: 'world' });
    limiter.start(async ({ count }) => count === 3 && (await ${promise}));`;
    const { stderr } = await runCommand(process.execPath, recordArgs(script));
    expect(stderr).toContain('recorded 1 loop');
    expect(stderr.trim().startsWith('world never finished frame 3'), stderr).toBe(isTold);
  },
);

test.concurrent('a program that goes on after its loop has stopped raises no alarm', async () => {
  const script = `const limiter = new FrameLimiter({ fps: 10 }).start(() => void limiter.stop());
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), 2000);`;
  const { stderr } = await runCommand(process.execPath, recordArgs(script));
  expect(stderr).toContain('frame-pacer recorded 1 loop');
  expect(stderr).not.toContain('stuck');
});

test.concurrent('a child that was killed long before the end is not called stuck', async () => {
  const child = `${REQUIRE} new FrameLimiter({ fps: 100 }).start(({ count }) => count === 40 && process.kill(process.pid, 'SIGKILL'));`;
  const script = `child_process.spawnSync(process.execPath, ['-e', ${JSON.stringify(child)}]); setTimeout(() => {}, 1600);`;
  const { stderr } = await runCommand(process.execPath, recordArgs(script));
  expect(stderr).toContain('recorded 1 loop');
  expect(stderr).not.toContain('stuck');
});

test.concurrent('a worker that was terminated raises no doubt, and one that hangs does', {
  retry: 2,
}, async () => {
  const inWorker = `${REQUIRE} const { parentPort, workerData: name } = require('node:worker_threads');
    new FrameLimiter({ fps: 100, name }).start(({ count }) => {
      if (count !== 2) return;
      parentPort.postMessage(0);
      if (name === 'hangs') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    });`;
  const script = `(async () => {
    for (const workerData of ['terminated', 'hangs']) {
      const worker = new worker_threads.Worker(${JSON.stringify(inWorker)}, { eval: true, workerData });
      await events.once(worker, 'message');
      if (workerData === 'terminated') await worker.terminate();
    }
    setTimeout(process.exit, 1500);
  })()`;
  const { stderr } = await runCommand(process.execPath, recordArgs(script));
  expect(stderr.match(/^A worker was silent.*/gm)).toEqual([expect.stringContaining('of hangs')]);
});

test.for([
  ['start()', 'limiter.start(frame)'],
  ['wait()', '(async () => { for (;;) frame(await limiter.wait()); })()'],
  ['waitSync()', 'for (;;) frame(limiter.waitSync())'],
])('the long last frame of a %s loop that throws is the worst', { retry: 3 }, async ([, loop]) => {
  const script = `const limiter = new FrameLimiter({ fps: 100, name: 'room' });
    function frame({ count }) {
      if (count < 3) return;
      for (const end = performance.now() + 250; performance.now() < end; );
      throw new Error('boom');
    }
    ${loop}`;
  const { stderr } = await runCommand(process.execPath, recordArgs(script));
  expect(stderr).toMatch(/\n\nroom +frame 3 +[\d.]+ ms late +its own work took \d{3,} ms/);
});

test('the command reads a long journal as it grows, deletes it, and keeps its first stall', async (context) => {
  const folder = scratchFolder();
  const out = join(scratchFolder(), 'ticks.json');
  const script = `const clock = new (require('frame-pacer/testing').VirtualClock)();
    const limiter = new FrameLimiter({ fps: 100, name: 'room', clock });
    for (let count = 1; count <= 50_000; count++) clock.advance(limiter.waitSync().count === 3 ? 44 : 0);
    limiter.stop();
    console.log('done');
    process.stdin.resume();`;
  const args = recordArgs(script, ['--max-frames', '100', '--out', out]);
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: { ...process.env, TMPDIR: folder },
  });
  context.onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  const journals = join(folder, readdirSync(folder)[0]);
  await expect.poll(() => readdirSync(journals).length, { timeout: 20_000 }).toBeLessThan(2);
  for (const part of readdirSync(journals)) {
    expect(statSync(join(journals, part)).size).toBeLessThan(1_100_000);
  }
  child.stdin.end();
  await once(child, 'close');
  expect(JSON.parse(readFileSync(out, 'utf8')).framePacer).toMatchObject({
    totals: { frames: 50_000, misses: 1, keptFrames: 100 },
    culprits: [{ words: 'the work of room', stalls: 1, totalMs: 34 }],
    incidents: [{ name: 'room', count: 4, latenessMs: 34, kept: false }],
    notes: expect.arrayContaining([expect.stringContaining('the first 49900 are no longer kept')]),
  });
});

test('a journal that nobody reads stays bounded, and the loss is told', async () => {
  const folder = scratchFolder();
  const settings = JSON.stringify({ folder, profile: false });
  const script = `${REQUIRE} const limiter = new FrameLimiter({ fps: Infinity });
    while (limiter.waitSync().count < 500_000); limiter.stop();`;
  await runCommand(process.execPath, ['--require', './dist/cli/record/preload.js', '-e', script], {
    env: { FRAME_PACER_RECORD: settings },
  });
  expect(readdirSync(folder).length).toBeLessThanOrEqual(65);
  const [{ notes }] = new JournalReader(folder, 100).finish(0);
  expect(notes.join()).toMatch(/\d+ frames came faster than they could be read/);
});
