// MinGW builds for Windows in seconds, where zig first spends minutes on its C++ library.

import { join } from 'node:path';
import { flagsOf, WARNINGS } from './native-build';
import { requireTool, runAll } from './shell';

export const MINGW = 'x86_64-w64-mingw32-g++-posix';

export function requireMingw(): void {
  requireTool(MINGW, 'apt-get install g++-mingw-w64-x86-64-posix');
}

/** Compiles each source into `folder`, and returns the object file of each. */
export async function compileForWindows(
  sources: string[],
  folder: string,
): Promise<Map<string, string>> {
  requireMingw();
  const objects = new Map(
    sources.map((file) => [file, join(folder, `${file.replaceAll('/', '-')}.o`)]),
  );
  const compile = [MINGW, '-O2', ...WARNINGS, ...flagsOf('win32'), '-c'];
  await runAll([...objects].map(([source, object]) => [...compile, source, '-o', object]));
  return objects;
}
