import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { electronArgs, NO_GPU } from '../../../scripts/electron/launch';
import { conform, stageApp } from '../../../scripts/support/conformance';
import { PrebuildStore } from '../../../scripts/support/prebuild-store';
import { inWine } from '../../../scripts/support/wine';
import { runCommand } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { makeProject, NODE, PACKAGERS, succeed, TOOLS } from './project';
import { WINDOWS_NODE, zipRuntimes } from './runtimes';

const asar = createRequire(join(TOOLS, 'app-builder-lib/package.json'))('@electron/asar');
const project = scratchFolder();
beforeAll(() => makeProject(project, zipRuntimes()));

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
const addonsAmong = (files) => files.filter((file) => file.endsWith('.node')).sort();

/** Checks that the app has these addons, unpacked, and no others. Returns their paths. */
function expectAddons(app, targets) {
  const files = filesIn(app);
  const archived = asar.listPackage(files.find((file) => basename(file) === 'app.asar'));
  for (const list of [files, archived]) {
    expect(addonsAmong(list).map((file) => basename(dirname(file)))).toEqual(targets);
  }
  // An exclusion under `mac`, `win` or `linux` would make electron-builder ship the whole project.
  expect(archived).not.toContain('/key.pem');
  return addonsAmong(files);
}

const mergeCheck = (...apps) => [NODE, [join(__dirname, 'universal.mjs'), ...apps]];

describe.each(Object.entries(PACKAGERS))('%s', (_, build) => {
  test('the Linux app holds only its own addon, and loads it', async () => {
    const app = await build(project, 'linux', 'x64');
    const [addonPath] = expectAddons(app, ['linux-x64']);
    const flags = [...electronArgs(app).slice(1), NO_GPU];
    const report = JSON.parse(await succeed(app, join(app, 'game'), ...flags));
    expect(report).toMatchObject(Array(2).fill({ backend: 'native', addonPath }));
  });

  test('the Windows app holds only its own addon, which is signed and still works', async () => {
    const [addon] = expectAddons(await build(project, 'win32', 'x64'), ['win32-x64']);
    await succeed(project, 'osslsigncode', 'verify', '-CAfile', 'cert.pem', '-in', addon);
    conform(stageApp('signed', { 'win32-x64': addon }), inWine(WINDOWS_NODE));
  });

  test('the two macOS apps can be merged into a universal one', async () => {
    const apps = [];
    for (const arch of ['x64', 'arm64']) {
      apps.push(join(await build(project, 'darwin', arch), 'game.app'));
      expectAddons(apps.at(-1), ['darwin-arm64', 'darwin-x64']);
    }
    expect(await runCommand(...mergeCheck(...apps))).toMatchObject({ code: 0, stdout: '2\n' });
  });
});

test('the check for a universal build refuses an addon of one architecture', async () => {
  const app = scratchFolder();
  const universal = readFileSync(new PrebuildStore().pathOf('darwin-x64'));
  writeFileSync(join(app, 'thin.node'), universal.subarray(universal.readUInt32BE(16)));
  const { code, stderr } = await runCommand(...mergeCheck(app, app));
  expect([code, stderr]).toEqual([1, expect.stringContaining('thin.node has one architecture')]);
});
