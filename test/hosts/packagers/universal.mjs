// @electron/universal merges two apps only on macOS. This applies its rule with its own functions:
// both apps have the same files, and a Mach-O file that they share is universal already. It then
// merges their archives, and prints how many Mach-O files it saw.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import {
  isUniversalMachO,
  mergeASARs,
} from './node_modules/@electron/universal/dist/asar-utils.js';
import {
  AppFileType,
  getAllAppFiles,
  readMachOHeader,
} from './node_modules/@electron/universal/dist/file-utils.js';

const [x64, arm64] = process.argv.slice(2);
const files = await getAllAppFiles(x64, {});
assert.deepEqual(new Set(await getAllAppFiles(arm64, {})), new Set(files));

const binaries = files.filter(({ type }) => type === AppFileType.MACHO);
for (const { relativePath } of binaries) {
  for (const app of [x64, arm64]) {
    const header = await readMachOHeader(join(app, relativePath));
    assert.ok(isUniversalMachO(header), `${relativePath} has one architecture`);
  }
}

const archive = 'Contents/Resources/app.asar';
await mergeASARs({
  x64AsarPath: join(x64, archive),
  arm64AsarPath: join(arm64, archive),
  outputAsarPath: join(x64, '..', 'merged.asar'),
});
console.log(binaries.length);
