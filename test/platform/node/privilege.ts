import { spawnSync } from 'node:child_process';
import { findOnPath, need } from '../../support/tools';

/** Skips the running test if the system's own tools, run as this user, cannot get `level` either. */
export function needPrivilege(context, level) {
  const output = (name, ...args) => {
    const tool = need(context, findOnPath(name), `${name} (apt-get install coreutils util-linux)`);
    return spawnSync(tool, args, { encoding: 'utf8' }).stdout.trim();
  };
  const allowed =
    level === 'high'
      ? output('nice', '-n', '-40', 'nice') <= -10
      : output('chrt', '--fifo', '10', 'prlimit', '--rttime', '--noheadings', '--output=SOFT') ===
        'unlimited';
  context.skip(!allowed, `this user may not have '${level}' priority`);
}
