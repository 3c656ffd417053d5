// Runs the Windows back end in Windows Node under Wine. That shows loading and logic, not timing.

import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { ADDON_FILE } from '../../lib/platform/node/addon-path';
import { condaPrefix } from '../support/conda';
import { conform, runIn, stageApp, step } from '../support/conformance';
import { compileForWindows, MINGW } from '../support/mingw';
import { sourcesOf } from '../support/native-build';
import { PrebuildStore } from '../support/prebuild-store';
import { freshFolder, root, runAll } from '../support/shell';
import { inWine, startWine } from '../support/wine';

const EXPECTED = {
  clock: 'QueryPerformanceCounter',
  timer: 'high-resolution waitable timer',
  waker: 'thread',
  resolutionMs: 1,
};

const CLI = 'node_modules/frame-pacer/dist/cli/main.js';

const folder = freshFolder('windows');
const addon = join(folder, ADDON_FILE);
const faults = join(folder, 'faults.exe');
const node = join(condaPrefix('nodejs=22', 'win-64'), 'node.exe');

async function build(): Promise<void> {
  const test = 'test/conformance/win32/faults_test.cc';
  const objects = await compileForWindows([...sourcesOf('win32'), test], folder);
  const link = (output: string, wanted: (source: string) => boolean): string[] => [
    ...[MINGW, '-static', '-s', '-o', output],
    ...[...objects].filter(([source]) => wanted(source)).map(([, object]) => object),
  ];
  await runAll([
    [...link(addon, (source) => source !== test), '-shared'],
    link(faults, (source) => /win32|timer_thread/.test(source)),
  ]);
}

/** Checks, phase by phase, the calls that Wine saw a real program make. */
function checkRequests(app: string): void {
  const entryPoints = [join(root, 'test/conformance/win32/trace.ts')];
  buildSync({ entryPoints, outfile: join(app, 'trace.cjs'), format: 'cjs' });
  const { stderr } = runIn(app, inWine(node, { WINEDEBUG: '-all,+relay' }), 'trace.cjs');
  const events = [...stderr.matchAll(/PHASE \S+|Call \w+\.\w+\(.*?\)/g)].map(([event]) =>
    event
      .replace(/^\w+ (\w+\.)?/, '')
      .replace(/timeBeginPeriod\(0+1\)/, 'begin')
      .replace(/NtSetTimerResolution\(0+2710,0+1,\w+\)/, 'set-1ms')
      .replace(/timeEndPeriod\(0+1\)/, 'end-period'),
  );
  // Wine cannot read the process's power settings, so no call may write them.
  const phases = ['async', 'blocking', 'worker'].map(
    (name) => `${name} begin set-1ms after-${name} end-period`,
  );
  const withNoRequest = ['start', 'distant', 'blocked'].map((name) => `${name} after-${name}`);
  assert.equal(events.join(' '), [...withNoRequest, ...phases, 'end'].join(' '));
}

function checkBench(app: string): void {
  const { stdout } = runIn(app, inWine(node), CLI, 'bench', '--duration', '200ms', '--json');
  assert.match(JSON.stringify(JSON.parse(stdout)), /QueryPerformanceCounter/);
}

/** A .cmd file, as npm installs for every command, runs only through cmd.exe and its quoting. */
function checkRecord(app: string): void {
  const game = `const limiter = new (require('frame-pacer').FrameLimiter)({ fps: 200, name: process.argv[2] });
    limiter.start(({ count }) => { if (count === 10) limiter.stop(); });`;
  writeFileSync(join(app, 'game.js'), game);
  writeFileSync(join(app, 'play.cmd'), `@"Z:${node.replaceAll('/', '\\')}" game.js %*\r\n`);
  writeFileSync(join(app, 'ticks.csv'), 'old');
  const args = ['record', '--out', 'ticks.csv', '--', 'play', 'room one'];
  const { stderr } = runIn(app, inWine(node), CLI, ...args);
  assert.match(stderr, /Saved ticks\.csv/);
  assert.equal(readFileSync(join(app, 'ticks.csv'), 'utf8').match(/,room one,/g)?.length, 10);
}

function checkTruncated(app: string): void {
  writeFileSync(join(app, 'half.node'), readFileSync(addon).subarray(0, 20_000));
  const script = "require('frame-pacer').backendInfo().backend";
  const runtime = inWine(node, { FRAME_PACER_ADDON: 'half.node' });
  const { stdout, stderr } = runIn(app, runtime, '-p', script);
  assert.equal(stdout.trim(), 'js');
  assert.match(stderr, /FRAME_PACER_FALLBACK[\s\S]*half\.node/);
}

async function main(): Promise<void> {
  await step('building with MinGW', build);
  await step('starting Wine', startWine);
  const app = stageApp('windows', { 'win32-x64': addon });
  const renamed = join(folder, 'game.exe');
  copyFileSync(node, renamed);

  await step('node.exe', () => conform(app, inWine(node), EXPECTED));
  await step('node.exe renamed', () => conform(app, inWine(renamed), EXPECTED));
  await step('the plain timer', () => {
    const runtime = inWine(node, { FRAME_PACER_TIMER: 'plain' });
    return conform(app, runtime, { ...EXPECTED, timer: 'waitable timer' });
  });
  await step('the resolution is taken once for each loop, and released', () => checkRequests(app));
  await step('a truncated addon', () => checkTruncated(app));
  await step('frame-pacer bench', () => checkBench(app));
  await step('frame-pacer record, of a .cmd file', () => checkRecord(app));
  for (const name of runIn(app, inWine(faults)).stdout.trim().split(/\r?\n/)) {
    await step(name, () => runIn(app, inWine(faults), name));
  }

  const store = new PrebuildStore();
  if (!store.kindOf('win32-x64')) return;
  const release = stageApp('windows', { 'win32-x64': store.pathOf('win32-x64') });
  await step('the release build', () => conform(release, inWine(renamed), EXPECTED));
}

main();
