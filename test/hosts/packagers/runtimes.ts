// The Electron that each packager starts from, as the zip files that it would download.
//
// Linux gets the real one. The others are stand-ins with the same layout, since nothing here could
// run them: Windows Node for Windows, and an empty bundle for macOS.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findElectron } from '../../../scripts/electron/install';
import { condaPrefix } from '../../../scripts/support/conda';
import { copy } from '../../../scripts/support/copy';
import { freshFolder, run } from '../../../scripts/support/shell';

const linux = dirname(findElectron());
export const VERSION = readFileSync(join(linux, 'version'), 'utf8').trim();
export const WINDOWS_NODE = join(condaPrefix('nodejs=22', 'win-64'), 'node.exe');

const PLIST = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict><key>CFBundleName</key><string>Electron</string></dict></plist>`;
const HELPER = 'Electron.app/Contents/Frameworks/Electron Helper.app';

function folderOf(name, files) {
  const folder = freshFolder('packagers', name);
  for (const [path, text] of Object.entries({ ...files, version: VERSION, LICENSE: '' })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Returns the folder of the zip files. */
export function zipRuntimes() {
  const windows = folderOf('windows', {});
  copy(join(linux, 'resources'), join(windows, 'resources'));
  // Electron comes unsigned, so that packagers can edit it.
  run('osslsigncode', ['remove-signature', '-in', WINDOWS_NODE, '-out', 'electron.exe'], {
    cwd: windows,
  });
  const mac = folderOf('mac', {
    'Electron.app/Contents/Info.plist': PLIST,
    'Electron.app/Contents/MacOS/Electron': 'stand-in',
    'Electron.app/Contents/Resources/electron.icns': '',
    [`${HELPER}/Contents/Info.plist`]: PLIST,
    [`${HELPER}/Contents/MacOS/Electron Helper`]: 'stand-in',
  });
  const folders = {
    'linux-x64': linux,
    'win32-x64': windows,
    'darwin-x64': mac,
    'darwin-arm64': mac,
  };
  const zips = freshFolder('packagers', 'zips');
  for (const [target, cwd] of Object.entries(folders)) {
    run('zip', ['-0qr', join(zips, `electron-v${VERSION}-${target}.zip`), '.'], { cwd });
  }
  return zips;
}
