// What every compiler needs to know about the addon, for the builds that bypass gyp and CMake.

import { variables } from '../../native/build.json';

export type BackEnd = 'linux' | 'win32' | 'darwin' | 'posix';

export const WARNINGS = ['-Wall', '-Wextra', '-Werror'];

export function sourcesOf(backEnd: BackEnd): string[] {
  return [
    ...variables.common_sources,
    ...variables[`${backEnd}_sources`],
    ...(backEnd === 'win32' ? ['native/win32/host_imports.cc'] : []),
  ];
}

/** For GCC and Clang. */
export function flagsOf(backEnd: BackEnd): string[] {
  return [
    '-std=c++17',
    ...variables.addon_defines.map((define) => `-D${define}`),
    ...(backEnd === 'win32' ? [`-DFRAME_PACER_IMPORTS=${hostImports()}`] : []),
    ...['-isystem', 'node_modules/node-addon-api'],
    ...['-isystem', 'node_modules/node-api-headers/include'],
  ];
}

/** See native/win32/host_imports.cc. */
function hostImports(): string {
  const symbols: Record<string, string[]> = require('node-api-headers').symbols.v8;
  return Object.values(symbols)
    .flat()
    .map((name) => `IMPORT(${name})`)
    .join(' ');
}
