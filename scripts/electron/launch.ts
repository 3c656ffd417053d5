// How to start Electron on a desktop, and on a machine that has none.

import { join } from 'node:path';
import { requireTool, root } from '../support/shell';

export const hasDisplay =
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** The arguments that make Electron run `app` offline, with its profile inside the project. */
export function electronArgs(app: string): string[] {
  return [
    app,
    `--user-data-dir=${join(root, '.cache/electron/profile')}`,
    '--disable-background-networking',
    '--disable-component-update',
    '--host-resolver-rules=MAP * ~NOTFOUND',
    // Chromium refuses to start its OS sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/** Xvfb has no GPU, and looking for one takes seconds. */
export const NO_GPU = '--disable-gpu';

/** Wraps a command so that it has a display: a virtual one where Linux has no other. */
export function withDisplay(command: string, args: string[]): [string, string[]] {
  if (hasDisplay) return [command, args];
  requireTool('xvfb-run', 'apt-get install xvfb xauth libgtk-3-0 libnss3 libasound2 libgbm1');
  return [
    'xvfb-run',
    ['--auto-servernum', '--server-args=-screen 0 1280x900x24', command, ...args],
  ];
}
