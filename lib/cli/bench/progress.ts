const WIDTH = 24;
const ERASE_LINE = '\r\x1b[2K';

/** Draws on a terminal only, and only between rounds, where it disturbs no measurement. */
export function showProgress(done: number, total: number, name: string): void {
  if (!process.stderr.isTTY) return;
  const bar = '#'.repeat(Math.round((WIDTH * done) / total)).padEnd(WIDTH, '.');
  const text = done < total ? `[${bar}] ${done + 1}/${total} ${name}` : '';
  process.stderr.write(ERASE_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
}
