import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

export const IS_WINDOWS = process.platform === 'win32';

/** These ask a process to end. */
export const ENDING: NodeJS.Signals[] = IS_WINDOWS
  ? ['SIGINT', 'SIGBREAK', 'SIGHUP']
  : ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'];

export const PASSED_ON: NodeJS.Signals[] = IS_WINDOWS ? ENDING : [...ENDING, 'SIGUSR1', 'SIGUSR2'];

/** Within this time, a launcher such as npx may repeat a Ctrl+C that we have already had. */
export const ECHO_MS = 250;

/** Node restores a terminal's settings as it exits, and aborts if the terminal has hung up. */
export function outliveTerminal(): void {
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  process.on('exit', () => {
    for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  });
}
