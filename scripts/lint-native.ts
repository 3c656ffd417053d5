// Formats and lints the C++. With --fix, it only formats.

import { spawnSync } from 'node:child_process';
import { fail, filesIn, run } from './support/shell';

for (const tool of ['clang-format', 'clang-tidy']) {
  if (spawnSync(tool, ['--version']).error) fail(`${tool} is missing: apt-get install ${tool}`);
}

const files = ['native', 'test'].flatMap((folder) =>
  filesIn(folder, /^(?!.*node_modules).*\.(cc|h)$/),
);

if (process.argv.includes('--fix')) {
  run('clang-format', ['-i', ...files]);
} else {
  run('clang-format', ['--dry-run', '--Werror', ...files]);
  run('clang-tidy', [
    '--quiet',
    ...files.filter((file) => file.endsWith('.cc')),
    '--',
    '-std=c++17',
    '-DNAPI_VERSION=8',
    '-DNAPI_DISABLE_CPP_EXCEPTIONS',
    '-isystem',
    'node_modules/node-addon-api',
    '-isystem',
    'node_modules/node-api-headers/include',
  ]);
}
