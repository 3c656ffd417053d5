// Builds the addon with node-gyp and with cmake-js, and runs the conformance suite on each result.
// On Linux it also runs the plain POSIX back end, and compiles every other OS's sources.

import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import type { BackendInfo } from '../../lib/platform/backend-types';
import { ADDON_FILE, hostTarget } from '../../lib/platform/node/addon-path';
import { buildWithGyp } from '../support/build-addon';
import { conform, stageApp, step } from '../support/conformance';
import { checkRoomToSign } from '../support/mach-o';
import { flagsOf, sourcesOf, WARNINGS } from '../support/native-build';
import { PrebuildStore } from '../support/prebuild-store';
import { freshFolder, requireTool, runAll, runTool } from '../support/shell';
import { DARWIN_LINK_FLAGS, TARGETS, type Target, zig } from '../support/zig';

const cmakeFolder = freshFolder('cmake');
const objectFolder = freshFolder('objects');

/** `npm run build` has just made one, unless it found a release build. */
function gypAddon(): string {
  const store = new PrebuildStore();
  return store.kindOf(hostTarget()) === 'local' ? store.pathOf(hostTarget()) : buildWithGyp();
}

/** A second build keeps the objects of the first. */
function buildWithCmake(...options: string[]): string {
  requireTool('cmake', 'apt-get install cmake');
  const common = ['--out', cmakeFolder, '--log-level', 'error', ...options];
  runTool('cmake-js/bin/cmake-js', ['configure', ...common]);
  runTool('cmake-js/bin/cmake-js', ['build', '--parallel', '2', ...common]);
  return join(cmakeFolder, 'Release', ADDON_FILE);
}

function check(addon: string, expected?: Partial<BackendInfo>): string {
  const app = stageApp('builds', { [hostTarget()]: addon });
  return conform(app, { command: [process.execPath] }, expected);
}

/** Linking is left to `npm run prebuilds`, because it takes a C++ library for each target. */
async function compileForOtherSystems(): Promise<string> {
  const targets: Target[] = [
    ...TARGETS.filter(({ name }) => /musl|win32-arm64|darwin/.test(name)),
    { name: 'freebsd-x64', triple: 'x86_64-freebsd', backEnd: 'posix' },
  ];
  const commands = targets.flatMap(({ name, triple, backEnd }) =>
    // The portable files are the slow ones, so they stand for all targets on one.
    sourcesOf(backEnd)
      .filter((source) => name === 'darwin-arm64' || dirname(source) !== 'native')
      .map((source, index) => [
        ...[zig(), 'c++', '-target', triple, '-g0', ...WARNINGS, ...flagsOf(backEnd)],
        ...['-c', source, '-o', join(objectFolder, `${name}-${index}.o`)],
      ]),
  );
  await runAll(commands);
  return targets.map(({ name }) => name).join(', ');
}

/** Links one file of the addon as a release is linked, but with no C++ library. */
async function checkSigningOnIntelMacs(): Promise<void> {
  const folder = freshFolder('signing');
  const [padded, bare] = [join(folder, 'padded.node'), join(folder, 'bare.node')];
  const link = (flags: string[], output: string): string[] => [
    ...[zig(), 'cc', '-target', 'x86_64-macos.10.15', '-shared', ...flags],
    // Otherwise zig first compiles its own run-time libraries, which takes far longer than the link.
    ...['-rtlib=none', '-fno-sanitize=undefined'],
    ...[join(objectFolder, 'darwin-x64-0.o'), '-o', output],
  ];
  const unpadded = DARWIN_LINK_FLAGS.filter((flag) => !flag.includes('headerpad'));
  await runAll([link(DARWIN_LINK_FLAGS, padded), link(unpadded, bare)]);
  checkRoomToSign(padded);
  assert.throws(() => checkRoomToSign(bare), /signing would overwrite/);
}

async function main(): Promise<void> {
  await step('node-gyp', () => check(gypAddon()));
  await step('cmake-js', () => check(buildWithCmake()));
  if (process.platform !== 'linux') return;
  await step('the POSIX back end', () =>
    check(buildWithCmake('--CDFRAME_PACER_OS=posix'), { waker: 'thread' }),
  );
  await step('compiling for other systems', compileForOtherSystems);
  await step('room for a signature on Intel Macs', checkSigningOnIntelMacs);
}

main();
