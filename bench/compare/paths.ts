// Where the builds and the results are. scripts/bench-compare.ts makes the released build.

import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');
export const RELEASED_COMMIT = '94ce596ab5d08e5443afb2846171fc0d4e159f2c';
export const RELEASED = join(ROOT, '.cache', `released-${RELEASED_COMMIT.slice(0, 7)}`);
export const RESULTS = join(ROOT, '.cache', 'comparison');

/** A clone without that commit has no released build. */
export const hasReleased = (): boolean => existsSync(RELEASED);

/** Carries the folder given to --against down to the contenders' processes. */
export const AGAINST_VARIABLE = 'FRAME_PACER_BENCH_AGAINST';

/** Loads a module from the dist/ of a built checkout. */
export function loadFrom<T>(checkout: string, module = 'index.js'): T {
  return require(join(checkout, 'dist', module));
}
