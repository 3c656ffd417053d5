// Type-checks the recipes, and runs all but the SDL window, which is a suite of its own.

import { hostTests } from '../support/host-tests';
import { installPackages } from '../support/install-packages';
import { run, runTool } from '../support/shell';

installPackages('examples/recipes');
runTool('typescript/bin/tsc', ['-p', 'examples/recipes']);
run(...hostTests('recipes', ['--exclude=**/sdl-*', ...process.argv.slice(2)]));
