import { SystemClock } from '../../lib/wait/system-clock';
import { ScriptedBackend } from '../../sim/os/scripted-backend';

/** The real policy on a scripted OS. The type checker holds that OS to `Backend`. */
export function fakeSystem(script, quota) {
  const os = new ScriptedBackend(script);
  return { os, clock: new SystemClock(os, quota?.(os)) };
}
