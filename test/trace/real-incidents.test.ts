// Incidents as they happen in real programs, on real time.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { evaluate, root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

/** Noise can rightly take the blame for a stall, so a measurement is repeated whole. */
const RETRY = { retry: 3 };

/** Runs a program from a file, so that the profiler can name its functions. */
async function record(program, { flags = [], nodeFlags = [] } = {}) {
  const [file, out] = ['server.js', 'out.json'].map((name) => join(scratchFolder(), name));
  const prelude = `const { FrameLimiter, GameLoop } = require(${JSON.stringify(root)});
    const { setTimeout: delay } = require('node:timers/promises');`;
  writeFileSync(file, prelude + program);
  const command = [process.execPath, ...nodeFlags, file];
  const args = ['dist/cli/main.js', 'record', ...flags, '--out', out, '--', ...command];
  const { stdout, stderr } = await runCommand(process.execPath, args);
  return { stdout, text: stderr.trim(), ...JSON.parse(readFileSync(out, 'utf8')).framePacer };
}

test('loops that await for ever, beside one that runs, lead by name', async () => {
  const { text, lead } = await record(`const never = new Promise(() => {});
    new FrameLimiter({ name: 'lobby', fps: 50 }).start(() => never);
    new GameLoop({ name: 'match', tickRate: 50, update: async (_, tick) => tick === 3 && never }).start();
    new FrameLimiter({ name: 'chat', fps: 50 }).start(async ({ count }) => {
      await delay(2);
      if (count === 80) process.exit();
    });`);
  expect(text).toMatch(/^lobby has been stuck in frame 1 for [\d.]+ s.*\nmatch .* in tick 3 for/);
  expect(text).toMatch(/\nlobby +0 +0.00 fps/);
  expect(lead.filter(({ kind }) => kind === 'stuck')).toHaveLength(2);
});

test('notes() names a stuck loop, and no loop that had ended or was still in time', async () => {
  const [early, late] = await evaluate(`
    const { recordFrames } = require('frame-pacer/trace');
    const recordings = [recordFrames(), recordFrames()];
    const ended = new pacer.FrameLimiter({ fps: 100, name: 'ended' });
    await ended.wait();
    await new Promise((begun) => new pacer.FrameLimiter({ fps: 100, name: 'hung' }).start(() => {
      begun();
      return new Promise(() => {});
    }));
    ended.stop();
    await recordings[0].stop();
    await pacer.sleep(1100);
    return recordings.map((recording) => recording.notes().filter((note) => /stuck/.test(note)));`);
  expect([early, late]).toEqual([[], [expect.stringMatching(/^hung has been stuck in frame 1/)]]);
});

test('a tick that computes briefly and then awaits was waiting', RETRY, async () => {
  const { incidents } = await record(
    `function physics() { for (const end = performance.now() + 1; performance.now() < end; ); }
    const game = new GameLoop({ tickRate: 20, async update(_, tick) {
      physics();
      if (tick === 3) await delay(300);
      if (tick === 14) game.stop();
    } }).start();`,
    { flags: ['--profile'] },
  );
  const { culprit } = incidents.find(({ tick }) => tick > 3);
  expect(culprit).toMatchObject({ kind: 'work', waiting: true });
  expect(culprit.function).toBeUndefined();
});

test.for([
  ['as likely', [], { kind: 'gc', collection: 'incremental', likely: true }],
  ['by the profiler', ['--profile'], { kind: 'gc', collection: 'incremental' }],
])(
  'marking that V8 starts in an allocating tick is named %s',
  RETRY,
  async ([, flags, culprit]) => {
    const { incidents } = await record(
      `const { PerformanceObserver, constants } = require('node:perf_hooks');
    const live = Array.from({ length: 500_000 }, () => ({ next: {} }));
    let [at, ticks] = [0, 0];
    const game = new GameLoop({ tickRate: 240, update(_, tick) {
      ticks = tick;
      for (let n = 0; n < 10_000; n++) live[(at = (at + 7919) % live.length)] = { next: {} };
    } }).start();
    new PerformanceObserver((list) => {
      const isFull = ({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR;
      if (ticks > 50 && list.getEntries().some(isFull)) game.stop();
    }).observe({ type: 'gc' });`,
      // With no helper threads, the marking falls to the tick on a machine of any size.
      { flags, nodeFlags: ['--single-threaded-gc'] },
    );
    // V8 reports the moment at which marking begins, so a longer stall than that must be found.
    const marking = incidents.filter(
      ({ culpritMs, culprit }) => culpritMs > 8 && culprit.kind === 'gc',
    );
    expect(marking.map((incident) => incident.culprit)).toContainEqual(culprit);
  },
);

test('the reason why there is no profile is told, though it is thrown as a string', async () => {
  const notes = await evaluate(`
    require('node:inspector').Session.prototype.connect = () => { throw 'no inspector here'; };
    return require('frame-pacer/trace').recordFrames({ profile: true }).notes();`);
  expect(notes).toContainEqual(expect.stringMatching(/cannot profile.*: no inspector here$/));
});
