// Formats and lints the C++. With --fix, it only formats.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MINGW, requireMingw } from './support/mingw';
import { flagsOf } from './support/native-build';
import { fail, filesIn, requireTool, run, runAll } from './support/shell';
import { zig } from './support/zig';

function windowsFlags(): string[] {
  requireMingw();
  const headers = execFileSync(MINGW, ['-print-file-name=include/c++'], {
    encoding: 'utf8',
  }).trim();
  return [
    ...['--target=x86_64-w64-mingw32', '-isystem', headers],
    ...['-isystem', join(headers, 'x86_64-w64-mingw32'), ...flagsOf('win32')],
  ];
}

/** zig has Apple's C headers, but its C++ library is too new for most distributions' clang-tidy. */
function darwinFlags(): string[] {
  const libcxx = '/usr/include/c++/v1';
  if (!existsSync(libcxx)) fail("libc++'s headers are missing: apt-get install libc++-dev");
  const [, library = ''] = /\.lib_dir = "(.*)"/.exec(`${execFileSync(zig(), ['env'])}`) ?? [];
  return [
    ...['--target=arm64-apple-macos11', '-nostdlibinc', '-isystem', libcxx],
    ...['-idirafter', join(library, 'libc/include/any-macos-any'), ...flagsOf('darwin')],
  ];
}

async function main(): Promise<void> {
  const files = ['native', 'test', 'bench'].flatMap((folder) =>
    filesIn(folder, /^(?!.*node_modules).*\.(cc|h)$/),
  );
  requireTool('clang-format', 'apt-get install clang-format');
  if (process.argv.includes('--fix')) return run('clang-format', ['-i', ...files]);
  run('clang-format', ['--dry-run', '--Werror', ...files]);

  requireTool('clang-tidy', 'apt-get install clang-tidy');
  const [windows, darwin] = [windowsFlags(), darwinFlags()];
  const flagsFor = (file: string): string[] => {
    if (dirname(file).endsWith('win32')) return windows;
    return dirname(file).endsWith('darwin') ? darwin : flagsOf('linux');
  };
  await runAll(
    files
      .filter((file) => file.endsWith('.cc'))
      .map((file) => ['clang-tidy', '--quiet', file, '--', ...flagsFor(file)]),
  );
}

main();
