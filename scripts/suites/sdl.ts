// Builds @kmamal/sdl's addon against conda-forge's SDL, and runs the SDL recipe under Xvfb.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaPrefix } from '../support/conda';
import { copy } from '../support/copy';
import { hostTests } from '../support/host-tests';
import { installPackages } from '../support/install-packages';
import { requireTool, root, run, runTool } from '../support/shell';

const RECIPES = 'examples/recipes';

function buildSdlAddon(): void {
  const folder = join(root, RECIPES, 'node_modules/@kmamal/sdl');
  const addon = join(folder, 'dist/sdl.node');
  const sdl = condaPrefix('sdl2=2.30');
  if (existsSync(addon)) return;
  const nodePrefix = join(dirname(process.execPath), '..');
  const args = ['rebuild', '--jobs=max', '--loglevel=error', `--nodedir=${nodePrefix}`];
  runTool('node-gyp/bin/node-gyp.js', args, {
    cwd: folder,
    env: {
      ...process.env,
      SDL_INC: join(sdl, 'include/SDL2'),
      SDL_LIB: join(sdl, 'lib'),
      CXXFLAGS: '-Wno-error -O0',
      LDFLAGS: `-Wl,-rpath,${join(sdl, 'lib')}`,
    },
  });
  copy(join(folder, 'build/Release/sdl.node'), addon);
}

requireTool('xvfb-run', 'apt-get install xvfb xauth');
requireTool('import', 'apt-get install imagemagick');
requireTool('xdotool', 'apt-get install xdotool');
installPackages(RECIPES);
buildSdlAddon();
run('xvfb-run', [
  ...['--auto-servernum', '--server-args=-screen 0 640x360x24'],
  ...hostTests('recipes', ['sdl-window']).flat(),
]);
console.error('The screenshot is .cache/sdl-window.png');
