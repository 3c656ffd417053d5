// zig is a C++ compiler that carries the headers and C libraries of every target.

import { join } from 'node:path';
import { condaPrefix } from './conda';
import { type BackEnd, flagsOf, sourcesOf, WARNINGS } from './native-build';

export interface Target {
  /** Its folder in prebuilds/. */
  name: string;
  triple: string;
  backEnd: BackEnd;
}

export const TARGETS: Target[] = [
  { name: 'linux-x64', triple: 'x86_64-linux-gnu.2.17', backEnd: 'linux' },
  { name: 'linux-arm64', triple: 'aarch64-linux-gnu.2.17', backEnd: 'linux' },
  { name: 'linux-x64-musl', triple: 'x86_64-linux-musl', backEnd: 'linux' },
  { name: 'linux-arm64-musl', triple: 'aarch64-linux-musl', backEnd: 'linux' },
  { name: 'win32-x64', triple: 'x86_64-windows-gnu', backEnd: 'win32' },
  { name: 'win32-arm64', triple: 'aarch64-windows-gnu', backEnd: 'win32' },
  { name: 'darwin-x64', triple: 'x86_64-macos.10.15', backEnd: 'darwin' },
  { name: 'darwin-arm64', triple: 'aarch64-macos.11.0', backEnd: 'darwin' },
];

/** The path of zig 0.15: the one that ZIG names, or else one installed from conda-forge. */
export function zig(): string {
  return process.env.ZIG || join(condaPrefix('zig=0.15.2'), 'bin', 'zig');
}

export const DARWIN_LINK_FLAGS = [
  // The host supplies Node-API.
  ...['-undefined', 'dynamic_lookup'],
  // With no install name, the file would record where it was built.
  '-Wl,-install_name,frame_pacer.node',
  // Signing adds a load command. zig leaves no room for one, and codesign then overwrites code.
  '-Wl,-headerpad,0x1000',
];

/** The command that builds a release of the addon, with its C++ library linked in. */
export function releaseCommand({ triple, backEnd }: Target, output: string): string[] {
  return [
    ...[zig(), 'c++', '-target', triple, '-O2', '-s', '-shared', '-fPIC', '-fvisibility=hidden'],
    ...[...WARNINGS, ...flagsOf(backEnd), ...sourcesOf(backEnd)],
    ...(backEnd === 'darwin' ? DARWIN_LINK_FLAGS : []),
    ...['-o', output],
  ];
}
