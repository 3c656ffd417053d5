import { clearLine, cursorTo } from 'node:readline';
import type { Contender } from './contenders';

const WIDTH = 24;

/** Draws on a terminal only, and only between rounds, where it disturbs no measurement. */
export function showProgress(done: number, total: number, { name }: Contender): void {
  const bar = '#'.repeat(Math.round((WIDTH * done) / total)).padEnd(WIDTH, '.');
  draw(`[${bar}] ${done + 1}/${total} ${name}`);
}

export function clearProgress(): void {
  draw('');
}

function draw(text: string): void {
  if (!process.stderr.isTTY) return;
  cursorTo(process.stderr, 0);
  clearLine(process.stderr, 0);
  process.stderr.write(text.slice(0, (process.stderr.columns || 80) - 1));
}
