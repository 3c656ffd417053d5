import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isStale } from './is-stale';
import { filesIn, root, runTool } from './shell';

/** Builds this machine's addon with node-gyp, into the place where the loader and `npm pack` look. */
export function buildAddon(): void {
  const output = `prebuilds/${process.platform}-${process.arch}/frame_pacer.node`;
  if (!isStale(output, ['binding.gyp', ...filesIn('native', /\.(cc|h)$/)])) return;

  // Most installs of Node carry their headers, which spares node-gyp a download.
  const prefix = join(dirname(process.execPath), '..');
  const headers = existsSync(join(prefix, 'include/node/common.gypi'))
    ? [`--nodedir=${prefix}`]
    : [];
  console.error('Compiling the native addon');
  runTool('node-gyp/bin/node-gyp.js', ['rebuild', '--jobs=max', '--loglevel=error', ...headers]);

  const destination = join(root, output);
  mkdirSync(dirname(destination), { recursive: true });
  // Writing over a loaded library would crash whatever has it mapped.
  rmSync(destination, { force: true });
  copyFileSync(join(root, 'build/Release/frame_pacer.node'), destination);
}
