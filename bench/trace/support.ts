import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { now } from 'frame-pacer';
import { markdownTable } from '../compare/markdown';
import { ROOT } from '../compare/paths';
import type { Favour } from './main';

/** Node's arguments for recording another Node, whose own arguments follow. */
export const COMMAND = [join(ROOT, 'dist/cli/main.js'), 'record', '--', process.execPath];

export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? NaN;
}

export const median = (values: number[]): number => quantile(values, 0.5);

/** Of all the process's threads, so that the profiler's counts. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function burn(ms: number): void {
  for (const end = now() + ms; now() < end; );
}

/** Node must have `--expose-gc`. */
export function collectGarbage(): void {
  (globalThis.gc as () => void)();
}

export function printTable(title: string, method: string, rows: string[][]): void {
  console.log(`## ${title}\n\n${method}\n\n${markdownTable(rows)}\n`);
}

export function target(name: string, figure: number, most: number): void {
  if (figure <= most) return;
  console.error(`Target missed. ${name}: ${figure.toFixed(1)}, and the most is ${most}`);
  process.exitCode = 1;
}

export function scratchFile(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

export async function askParent(favour: Favour): Promise<void> {
  process.send?.(favour);
  await once(process, 'message');
}
