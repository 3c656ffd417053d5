// Other runtimes and package managers for x64 Linux, from their makers' own npm packages.

import { join } from 'node:path';
import { npmPackage } from './npm-package';

export const bun = (): string => join(npmPackage('@oven/bun-linux-x64@1.5.0'), 'bin', 'bun');
export const deno = (): string => join(npmPackage('@deno/linux-x64-glibc@2.9.6'), 'deno');
export const pnpm = (): string => join(npmPackage('pnpm@10.34.10'), 'bin', 'pnpm.cjs');
