import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ADDON_FILE, hostTarget } from '../../lib/platform/node/addon-path';
import { PrebuildStore } from './prebuild-store';
import { root, runTool } from './shell';

/** Leaves only current addons in prebuilds/, and builds this machine's if it is not among them. */
export function buildAddon(store = new PrebuildStore(), build = buildWithGyp): void {
  store.removeStale();
  if (!store.kindOf(hostTarget())) store.add(hostTarget(), 'local', build());
}

/** Returns the path of what it built. */
export function buildWithGyp(): string {
  // Most installs of Node carry their headers, which spares node-gyp a download.
  const prefix = join(dirname(process.execPath), '..');
  const headers = existsSync(join(prefix, 'include/node/common.gypi'))
    ? [`--nodedir=${prefix}`]
    : [];
  console.error('Compiling the native addon');
  runTool('node-gyp/bin/node-gyp.js', ['rebuild', '--jobs=max', '--loglevel=error', ...headers]);
  return join(root, 'build', 'Release', ADDON_FILE);
}
