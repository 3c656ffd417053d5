export const IS_WINDOWS = process.platform === 'win32';

/** These ask a process to end. */
export const ENDING: NodeJS.Signals[] = IS_WINDOWS
  ? ['SIGINT', 'SIGBREAK', 'SIGHUP']
  : ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'];

export const PASSED_ON: NodeJS.Signals[] = IS_WINDOWS ? ENDING : [...ENDING, 'SIGUSR1', 'SIGUSR2'];

/** A launcher such as npx passes on a Ctrl+C that its child has had already, within this time. */
export const ECHO_MS = 250;
