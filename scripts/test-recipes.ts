// Type-checks the recipes, and runs all but the SDL window, which has a script of its own.

import { installPackages } from './support/install-packages';
import { RECIPES, VITEST_ARGS } from './support/recipes';
import { runTool } from './support/shell';

installPackages(RECIPES);
runTool('typescript/bin/tsc', ['-p', RECIPES]);
runTool('vitest/vitest.mjs', [...VITEST_ARGS, '--exclude=**/sdl-*', ...process.argv.slice(2)]);
