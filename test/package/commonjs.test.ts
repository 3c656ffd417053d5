// The shape of the CommonJS build: few files, one instance of each module, and direct calls.

import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { evaluate, root, runCommand } from '../support/run-node';

const dist = join(root, 'dist');
const read = (file) => readFileSync(join(dist, file), 'utf8');
const scripts = readdirSync(dist, { recursive: true }).filter((file) => file.endsWith('.js'));
const entries = Object.keys(manifest.exports)
  .filter((entry) => !entry.endsWith('.json'))
  .map((entry) => entry.replace('.', 'frame-pacer'));

/** The files and the modules of Node that a new process loads to run `code`. */
async function loadedBy(code) {
  const script = `
    const Module = require('node:module');
    const [load, builtIn] = [Module.prototype.require, []];
    Module.prototype.require = function (id) {
      if (Module.isBuiltin(id)) builtIn.push(id);
      return load.call(this, id);
    };
    ${code};
    console.log(JSON.stringify({ files: Object.keys(require.cache), builtIn }));`;
  const { stdout, stderr } = await runCommand(process.execPath, ['-e', script]);
  expect(stderr).toBe('');
  const { files, builtIn } = JSON.parse(stdout);
  return { files: files.map((file) => relative(dist, file).replaceAll('\\', '/')), builtIn };
}

test('the main entry point loads at most 10 files, up to its first frame', async () => {
  const { files } = await loadedBy(
    "new (require('frame-pacer').FrameLimiter)({ fps: 1000 }).waitSync()",
  );
  expect(files).toContain('index.js');
  expect(files.length).toBeLessThanOrEqual(10);
});

test("frame-pacer/timing loads only its own chunk, and none of Node's modules", async () => {
  expect(await loadedBy("require('frame-pacer/timing')")).toEqual({
    files: ['timing/index.js', 'timing/chunk.js'],
    builtIn: [],
  });
});

test("the recorder's preload loads none of the library into a process with no loop", async () => {
  const { files } = await loadedBy("require('./dist/cli/record/preload')");
  expect(files.filter((file) => !file.startsWith('cli/record/'))).toEqual([]);
});

test('no source is built into two files', () => {
  const sources = scripts.flatMap((file) => [
    ...new Set(read(file).match(/(?<=^\/\/ ?(#region )?)lib\/\S+\.ts$/gm)),
  ]);
  expect(sources).toContain('lib/wait/real-clock.ts');
  expect(sources.filter((source, index) => sources.indexOf(source) !== index)).toEqual([]);
});

test('require and import give the same values, under their own names', async () => {
  const faults = await evaluate(`
    const faults = [];
    for (const entry of ${JSON.stringify(entries)}) {
      const imported = await import(entry);
      for (const [name, value] of Object.entries(require(entry))) {
        if (imported[name] !== value) faults.push(name + ' differs when imported');
        if (name in pacer && pacer[name] !== value) faults.push(name + ' differs in ' + entry);
        const ownName = name === 'clearInterval' ? 'clearTimeout' : name;
        if (typeof value === 'function' && value.name !== ownName) faults.push(value.name);
      }
    }
    return faults;`);
  expect(faults).toEqual([]);
});

test('a default clock set through one entry point rules the others', async () => {
  const seen = await evaluate(`
    const { VirtualClock, setDefaultClock } = await import('frame-pacer/testing');
    const clock = new VirtualClock();
    setDefaultClock(clock);
    const recording = (await import('frame-pacer/trace')).recordFrames();
    const limiter = new pacer.FrameLimiter({ fps: 100 });
    limiter.waitSync();
    clock.advance(15);
    limiter.waitSync();
    await limiter.stop();
    let firedAt;
    require('frame-pacer/timers').setTimeout(() => (firedAt = pacer.now()), 60_000);
    await clock.runFor(60_000);
    await recording.stop();
    return { firedAt, misses: recording.misses().length };`);
  expect(seen).toEqual({ firedAt: 60_025, misses: 1 });
});

test('no function is reached through a getter', async () => {
  const behindGetters = await evaluate(`
    for (const entry of ${JSON.stringify(entries)}) require(entry);
    return Object.values(require.cache).flatMap(({ exports }) =>
      Object.entries(Object.getOwnPropertyDescriptors(Object(exports)))
        .filter(([, { get }]) => typeof get?.() === 'function')
        .map(([name]) => name));`);
  // The bundler's own helpers run only while a file loads.
  expect(behindGetters.filter((name) => !name.startsWith('__'))).toEqual([]);
});

test('the package needs no other, and ships the licences of those that it holds', () => {
  expect(manifest).not.toHaveProperty('dependencies');
  const code = scripts.map(read).join('\n');
  const bundled = new Set(
    code.match(/(?<=^\/\/ ?(#region )?\S*node_modules\/)[^/]+(?!\S*node_modules)/gm),
  );
  expect(bundled).toContain('cross-spawn');
  const licences = read('cli/third-party-licences.txt');
  for (const name of bundled) expect(licences).toMatch(new RegExp(`^${name} \\d`, 'm'));
});
