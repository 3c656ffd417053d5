// Where the builds and the results are. launch/ makes the released build and the shim.

import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');
export const RELEASED_COMMIT = '5ad759fb1736d2e0093672174f5f76190f082586';
export const RELEASED = join(ROOT, '.cache', `released-${RELEASED_COMMIT.slice(0, 7)}`);
export const SDL_SHIM = join(ROOT, '.cache', 'sdl-delay.node');
export const RESULTS = join(ROOT, '.cache', 'comparison');

/** A clone without that commit has no released build. */
export const hasReleased = (): boolean => existsSync(RELEASED);

/** The shim is not built on Windows. */
export const hasSdl = (): boolean => existsSync(SDL_SHIM);

/** Carries the folder given to --against down to the contenders' processes. */
export const AGAINST_VARIABLE = 'FRAME_PACER_BENCH_AGAINST';

/** Loads a module from the dist/ of a built checkout. */
export function loadFrom<T>(checkout: string, module = 'index.js'): T {
  return require(join(checkout, 'dist', module));
}
