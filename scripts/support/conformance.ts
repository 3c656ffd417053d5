// Runs test/conformance/suite.ts in any runtime, against a copy of the package laid out as npm would.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { BackendInfo } from '../../lib/platform/backend-types';
import { ADDON_FILE } from '../../lib/platform/node/addon-path';
import { copy } from './copy';
import { freshFolder, root } from './shell';

export interface Runtime {
  /** What runs a script, when the script's name is added. */
  command: string[];
  env?: Record<string, string>;
}

/** Makes an app that holds the suite and the package, with these addons by target. */
export function stageApp(name: string, addons: Record<string, string>): string {
  const app = freshFolder('conformance', name);
  const installed = join(app, 'node_modules', 'frame-pacer');
  for (const file of ['package.json', 'dist']) {
    copy(join(root, file), join(installed, file));
  }
  for (const [target, addon] of Object.entries(addons)) {
    copy(addon, join(installed, 'prebuilds', target, ADDON_FILE));
  }
  writeFileSync(join(app, 'package.json'), '{ "dependencies": { "frame-pacer": "*" } }');
  buildSync({
    entryPoints: [join(root, 'test/conformance/suite.ts')],
    outfile: join(app, 'suite.cjs'),
    format: 'cjs',
  });
  return app;
}

/** Runs a program that must succeed. Its output goes through files, as a pipe crashes Wine's Node. */
export function runIn(app: string, { command, env }: Runtime, ...args: string[]) {
  const [program = '', ...rest] = [...command, ...args];
  const logs = ['stdin', 'stdout', 'stderr'].map((name) => join(app, `${name}.log`));
  const stdio = logs.map((log) => openSync(log, 'w+'));
  const { error, status, signal } = spawnSync(program, rest, {
    cwd: app,
    env: { ...process.env, ...env },
    stdio,
    timeout: 180_000,
    killSignal: 'SIGKILL',
  });
  for (const file of stdio) closeSync(file);
  const [, stdout = '', stderr = ''] = logs.map((log) => readFileSync(log, 'utf8'));
  if (status === 0) return { stdout, stderr };
  const output = stdout + stderr.slice(-4000);
  const ending = error?.message ?? signal ?? `status ${status}`;
  throw new Error(`${program} ${rest.join(' ')} ended with ${ending}\n${output}`);
}

/** Runs the suite to both of its endings, and checks what `backendInfo()` said there. */
export function conform(
  app: string,
  runtime: Runtime,
  expected: Partial<BackendInfo> = {},
): string {
  const [, info] = ['exit', 'drain'].map((ending): BackendInfo => {
    const { stdout, stderr } = runIn(app, runtime, 'suite.cjs', ending);
    const [, json] = /^passed (.*)$/m.exec(stdout) ?? [];
    assert.ok(json, `The process ended while it still had work to do\n${stdout}${stderr}`);
    return JSON.parse(json);
  }) as [BackendInfo, BackendInfo];
  assert.deepEqual(info, { ...info, ...expected });
  return [info.clock, info.timer, info.waker, info.spin].join(', ');
}

/** Runs one named step of a script. A failure sets the exit code, and later steps still run. */
export async function step(name: string, body: () => unknown): Promise<void> {
  const start = performance.now();
  try {
    const detail = await body();
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    console.log(`ok      ${name} (${seconds} s)${typeof detail === 'string' ? `: ${detail}` : ''}`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
