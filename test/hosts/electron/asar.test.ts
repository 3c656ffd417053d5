import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appFolder } from '../../../scripts/electron/stage';
import { root } from '../../support/run-node';
import { ALL_ON_TIME, everywhere, HOSTS, play } from './scenario';

const asar = createRequire(join(root, 'examples/electron/package.json'))('@electron/asar');

test.each([
  { addon: 'unpacked beside it', unpack: '*.node', path: /app\.asar\.unpacked[\\/]/ },
  { addon: 'left inside it', unpack: undefined, path: /app\.asar[\\/]/ },
])('an app runs from an asar archive, with the addon $addon', async ({ unpack, path }) => {
  const folder = join(root, '.cache/electron/packed');
  const app = join(folder, 'app.asar');
  rmSync(folder, { recursive: true, force: true });
  await asar.createPackageWithOptions(appFolder('test'), app, { unpack });

  const report = await play('probe', everywhere('describe', 'pace'), { app });
  for (const host of HOSTS) {
    expect(report[host].describe.addonPath).toMatch(path);
    expect(report[host].pace).toEqual(ALL_ON_TIME);
  }
});
