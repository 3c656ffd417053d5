// Checks the GitHub Actions workflows, and the shell commands in them.

import { join } from 'node:path';
import { condaPrefix } from './support/conda';
import { filesIn, run } from './support/shell';

const shellcheck = join(condaPrefix('shellcheck'), 'bin', 'shellcheck');
run(join(condaPrefix('actionlint=1.7.12'), 'bin', 'actionlint'), [
  `-shellcheck=${shellcheck}`,
  ...filesIn('.github/workflows', /\.yml$/),
]);
