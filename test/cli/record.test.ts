import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loop, MAIN, OUT, project, REQUIRE } from '../support/record-project';
import { runCommand } from '../support/run-node';

const isWindows = process.platform === 'win32';
const counted = (name, last, first = 1) =>
  Array.from({ length: last - first + 1 }, (_, index) => `${name} ${first + index}`);

test.each([
  ['CommonJS', ['node', 'a.cjs']],
  ['an ES module under npm start', ['npm', 'start', '--silent']],
])("it records %s, and passes on the program's output and code", async (_name, command) => {
  const body = loop('room', "limiter.stop(); console.log('bye'); process.exitCode = 7");
  const { litter, record, saved } = project({
    'a.cjs': REQUIRE + body,
    'a.mjs': `import { FrameLimiter } from 'frame-pacer'; ${body}`,
    'package.json': '{ "scripts": { "start": "node a.mjs" } }',
  });
  const { code, stdout, stderr } = await record('--profile', ...OUT, ...command);
  expect([code, stdout]).toEqual([7, 'bye\n']);
  expect(stderr).toMatch(/P99[^\n]*\nroom +10 +[\d.]+ fps/);
  expect(saved()).toEqual(counted('room', 10));
  expect(litter()).toEqual([]);
});

test('it covers workers, whether they end or are terminated', async () => {
  const { record, saved } = project({
    'a.js': `const { Worker } = require('node:worker_threads');
      new Worker('./ends.js');
      const worker = new Worker('./blocks.js').once('message', () => worker.terminate());`,
    'ends.js': REQUIRE + loop('ends'),
    'blocks.js': `${REQUIRE} const limiter = new FrameLimiter({ fps: 500, name: 'blocks' });
      for (;;) if (limiter.waitSync().count === 50) require('node:worker_threads').parentPort.postMessage(0);`,
  });
  const { code, stderr } = await record(...OUT, 'node', 'a.js');
  expect(code).toBe(0);
  expect(stderr).toMatch(/^ends \(worker \d\)/m);
  expect(saved()).toEqual(
    expect.arrayContaining([...counted('ends', 10), ...counted('blocks', 20)]),
  );
});

test.each([
  ['an error', "throw new Error('boom')", { code: 1 }, 99],
  ['process.exit()', 'process.exit(3)', { code: 3 }, 99],
  [
    'SIGKILL',
    "process.kill(process.pid, 'SIGKILL')",
    isWindows ? { code: 1 } : { signal: 'SIGKILL' },
    70,
  ],
])('a program that dies of %s leaves its recording', async (_name, last, ending, kept) => {
  const { record, saved } = project({ 'a.js': REQUIRE + loop('room', last, 100) });
  expect(await record(...OUT, 'node', 'a.js')).toMatchObject(ending);
  expect(saved().slice(0, kept)).toEqual(counted('room', kept));
});

test.skipIf(isWindows).each([
  ['SIGINT', '', [null, 'SIGINT']],
  ['SIGTERM', "process.on('SIGTERM', () => process.exit(5));", [5, null]],
])('%s reaches the program, and the summary is still printed', async (signal, handler, ending) => {
  const { cwd } = project({ 'a.js': REQUIRE + handler + loop('room', "console.log('up')") });
  const child = spawn(process.execPath, [MAIN, 'record', 'node', 'a.js'], { cwd });
  onTestFinished(() => void child.kill());
  const stderr = child.stderr.setEncoding('utf8').toArray();
  await once(child.stdout, 'data');
  child.kill(signal);
  expect(await once(child, 'close')).toEqual(ending);
  expect((await stderr).join('')).toContain('frame-pacer recorded 1 loop');
});

test('--max-frames keeps the latest frames', async () => {
  const { record, saved } = project({
    'a.js': `${REQUIRE} const limiter = new FrameLimiter({ fps: Infinity, name: 'room' });
      while (limiter.waitSync().count < 5000); limiter.stop();`,
  });
  await record('--max-frames', '300', ...OUT, 'node', 'a.js');
  expect(saved()).toEqual(counted('room', 5000, 4701));
});

test.each([
  [[], 1, 'needs a command'],
  [['--', 'no-such-program'], 1, 'no such command'],
  // Windows has a program of its own for running a .js file.
  ...(isWindows ? [] : [[['--', 'a.js'], 1, 'put node before it']]),
  [['--out', 'ticks.txt', '--', 'node', 'a.js'], 1, '.html, .json or .csv'],
  [['--out', 'no/ticks.csv', '--', 'node', 'a.js'], 1, 'its folder does not exist'],
  [['--out', '', '--', 'node', 'a.js'], 1, '--out'],
  [['--max-frames', 'many', '--', 'node', 'a.js'], 1, '--max-frames'],
])('%j gets one line, and leaves no file', async (args, code, words) => {
  const { cwd, record } = project({ 'a.js': "console.log('ran')" });
  const result = await record(...args);
  expect(result).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringMatching(/^frame-pacer: .+\n$/),
  });
  expect(result.stderr).toContain(words);
  expect(existsSync(join(cwd, 'ticks.csv'))).toBe(false);
});

test('a relative TMPDIR works for a program that changes its folder', async () => {
  const { cwd, saved } = project({ 'a.js': `${REQUIRE} process.chdir('..'); ${loop('room')}` });
  const args = [MAIN, 'record', ...OUT, 'node', 'a.js'];
  await runCommand(process.execPath, args, { cwd, env: { TMPDIR: 'tmp' } });
  expect(saved()).toEqual(counted('room', 10));
});

test.each(['ticks.html', 'ticks.json', 'ticks.csv'])(
  'with nothing recorded, it gives the likely causes, and an older %s is replaced',
  async (name) => {
    const { cwd, record } = project({ 'a.js': REQUIRE + loop('room'), [name]: 'an older run' });
    const { code, stderr } = await record('--out', name, 'env', 'NODE_OPTIONS=', 'node', 'a.js');
    expect(stderr).toMatch(/No loop ran.*NODE_OPTIONS.*Electron.*Saved/s);
    const text = readFileSync(join(cwd, name), 'utf8');
    expect((name.endsWith('.csv') ? /^pid,.*\n$/ : /No loop ran.*NODE_OPTIONS/).test(text)).toBe(
      true,
    );
    expect(code).toBe(0);
  },
);

test('the page has the command, and the date on which it began', async () => {
  const { cwd, record } = project({
    'a.js': `${REQUIRE} console.log(Date.now()); ${loop('room')}`,
  });
  const before = Date.now();
  const { stdout } = await record('--out', 'ticks.html', 'node', 'a.js', 'two words');
  const page = readFileSync(join(cwd, 'ticks.html'), 'utf8');
  expect(page).toContain(`"command":"node a.js 'two words'"`);
  const recordedAt = Date.parse(/"recordedAt":"(.*?)"/.exec(page)[1]);
  expect(recordedAt).toBeGreaterThanOrEqual(before);
  expect(recordedAt).toBeLessThanOrEqual(Number(stdout));
});

test('a save that fails is one line and exit code 1, after the summary', async () => {
  const { litter, record } = project({
    'a.js': `${REQUIRE} require('node:fs').mkdirSync('ticks.csv'); ${loop('room')}`,
  });
  const { code, stderr } = await record(...OUT, 'node', 'a.js');
  expect(stderr).toMatch(
    /room.*\nframe-pacer: cannot write to "ticks.csv": (EISDIR|EPERM)[^\n]*\n$/s,
  );
  expect([code, litter()]).toEqual([1, []]);
});

test.runIf(isWindows)('killing the command ends what npm started', async () => {
  const { cwd } = project({
    'a.js': 'console.log(process.pid); setTimeout(() => {}, 40_000);',
    'package.json': '{ "scripts": { "start": "node a.js" } }',
  });
  const child = spawn(process.execPath, [MAIN, 'record', 'npm', 'start', '--silent'], { cwd });
  const pid = Number(await once(child.stdout, 'data'));
  child.kill();
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 30_000);
});
