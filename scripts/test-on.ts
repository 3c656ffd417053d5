// Runs one of the suites that need another runtime, system or tool: a file of scripts/suites/.

import { basename, join } from 'node:path';
import { runNamed } from './support/run-named';
import { filesIn, root } from './support/shell';

const files = filesIn('scripts/suites', /\.ts$/);
runNamed(
  'test:on',
  Object.fromEntries(files.map((file) => [basename(file, '.ts'), join(root, file)])),
);
