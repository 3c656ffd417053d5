import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/record-project';
import { runCommand } from '../support/run-node';

/** It calls `counted` before and after a profiled recording, and prints the notes. */
const program = (before = '', after = '') => `
  const session = new (require('node:inspector').Session)();
  ${before}
  require('./counted.js')();
  const recording = require('frame-pacer/trace').recordFrames({ profile: true });
  recording.stop().then(() => {
    require('./counted.js')();
    console.log(recording.notes().filter((note) => note.includes('cannot profile')).join());
    ${after}
  });`;

async function run({ flags = [], env = {}, before = '', after = '' }) {
  const { cwd } = project({
    'a.js': program(before, after),
    'counted.js': 'module.exports = function counted() {};',
  });
  const result = await runCommand(process.execPath, [...flags, 'a.js'], { cwd, env });
  expect(result.code).toBe(0);
  const written = () =>
    JSON.parse(readFileSync(join(cwd, 'out', readdirSync(join(cwd, 'out'))[0]), 'utf8'));
  return { ...result, written };
}

const callsIn = ({ result }) =>
  result
    .find(({ url }) => url.endsWith('counted.js'))
    ?.functions.find(({ functionName }) => functionName === 'counted')?.ranges[0].count;

test('under NODE_V8_COVERAGE there is a note, and the coverage is whole', async () => {
  const { stdout, stderr, written } = await run({ env: { NODE_V8_COVERAGE: 'out' } });
  expect([stderr, callsIn(written())]).toEqual(['', 2]);
  expect(stdout).toContain('NODE_V8_COVERAGE');
});

test('under --cpu-prof there is a note, and its profile is written', async () => {
  const { stdout, stderr, written } = await run({ flags: ['--cpu-prof', '--cpu-prof-dir=out'] });
  expect(stderr).toBe('');
  expect(written().samples.length).toBeGreaterThan(0);
  expect(stdout).toContain('--cpu-prof');
});

test('with the inspector open there is a note', async () => {
  const { stdout } = await run({ flags: ['--inspect=127.0.0.1:0'] });
  expect(stdout).toContain('debugger');
});

test.each(['--heap-prof', '--prof'])('it profiles quietly beside %s', async (flag) => {
  expect(await run({ flags: [flag] })).toMatchObject({ stdout: '\n', stderr: '' });
});

test("it profiles beside the program's own coverage and profile, and spoils neither", async () => {
  const { stdout, stderr, written } = await run({
    before: `session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      session.post('Profiler.start');`,
    after: `session.post('Profiler.takePreciseCoverage', (_, coverage) => session.post('Profiler.stop', (_, { profile }) => {
      require('node:fs').mkdirSync('out');
      require('node:fs').writeFileSync('out/both.json', JSON.stringify({ ...coverage, profile }));
    }));`,
  });
  expect([stdout, stderr, callsIn(written())]).toEqual(['\n', '', 2]);
  expect(written().profile.samples.length).toBeGreaterThan(0);
});
