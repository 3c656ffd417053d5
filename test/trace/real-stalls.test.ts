import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const PRELUDE = `function slowHandler() { for (const end = performance.now() + 40; performance.now() < end; ); }
function runChild() { require('node:child_process').execFileSync(process.execPath, ['-e', '']); }
const { FrameLimiter, sleep } = require(${JSON.stringify(root)});
const { recordFrames } = require(${JSON.stringify(join(root, 'dist/trace'))});
const ballast = () => (globalThis.kept = Array.from({ length: 500000 }, () => ({ next: {} })));`;

/** A busy machine would rightly take the blame for every stall, so its part is hidden. */
const NO_CORE_WAIT = `{
  const fs = require('node:fs');
  const [{ openSync, readFileSync }, totals] = [fs, __filename + '.totals'];
  fs.writeFileSync(totals, '0 0 0');
  const swap = (path) => (path === '/proc/thread-self/schedstat' ? totals : path);
  fs.openSync = (path, ...rest) => openSync(swap(path), ...rest);
  fs.readFileSync = (path, ...rest) => readFileSync(swap(path), ...rest);
}`;

/** Repeats a stall until some miss has the culprit. How often it is right is left to the benchmark. */
async function findsCulprit({ setUp = '', loop, stall = '' }, expected) {
  const file = join(scratchFolder(), 'server.js');
  writeFileSync(
    file,
    `${PRELUDE}
    ${NO_CORE_WAIT}
    ${setUp};
    (async () => {
      const recording = recordFrames({ profile: true });
      const limiter = new FrameLimiter({ fps: 200 });
      const matches = ({ culprit }) =>
        Object.entries(${JSON.stringify(expected)}).every(([key, value]) => culprit[key] === value);
      for (let round = 0; round < 40 && !recording.misses().some(matches); round++) {
        ${loop}; await sleep(15); ${stall}; await sleep(15);
      }
      console.log(JSON.stringify(recording.misses().map(({ culprit }) => culprit)));
      limiter.stop();
    })();`,
  );
  const { stdout, stderr } = await runCommand(process.execPath, ['--expose-gc', file]);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining(expected));
}

const started = (work = '') => `if (round === 0) limiter.start(({ count }) => { ${work} })`;
const blocking = (work) =>
  `for (let n = 0; n < 6; n++) { limiter.waitSync(); if (n === 3) ${work} }`;
const FULL = { kind: 'gc', collection: 'major' };

test.each([
  [
    'a slow handler, with its line',
    { loop: started(), stall: 'slowHandler()' },
    { kind: 'code', function: 'slowHandler', line: 1 },
  ],
  [
    'the caller of a blocking child process',
    { loop: started(), stall: 'runChild()' },
    { kind: 'code', function: 'runChild', line: 2 },
  ],
  [
    "a function of the loop's own frame",
    { loop: started('if (count % 4 === 0) slowHandler()') },
    { kind: 'work', function: 'slowHandler' },
  ],
  [
    'a function of a blocking loop',
    { loop: blocking('slowHandler()') },
    { kind: 'work', function: 'slowHandler' },
  ],
  ['a full collection', { setUp: 'ballast()', loop: started(), stall: 'gc()' }, FULL],
  ['a full collection in a blocking loop', { setUp: 'ballast()', loop: blocking('gc()') }, FULL],
])('on real time, it names %s', (_name, program, expected) => findsCulprit(program, expected));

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
