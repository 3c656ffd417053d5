// Where the builds and the results are. launch/ makes the shim.

import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');
export const SDL_SHIM = join(ROOT, '.cache', 'sdl-delay.node');
export const RESULTS = join(ROOT, '.cache', 'comparison');

/** The shim is not built on Windows. */
export const hasSdl = (): boolean => existsSync(SDL_SHIM);

/** Carries the folder given to --against down to the contenders' processes. */
export const AGAINST_VARIABLE = 'FRAME_PACER_BENCH_AGAINST';

/** Loads a module from the dist/ of a built checkout. */
export function loadFrom<T>(checkout: string, module = 'index.js'): T {
  return require(join(checkout, 'dist', module));
}
