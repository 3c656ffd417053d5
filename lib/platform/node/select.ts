import { startupSnapshot } from 'node:v8';
import { checkChoice } from '../../base/check';
import { stateError, withCode } from '../../base/errors';
import type { Backend } from '../backend-types';
import { freezeAddonPath, loadAddon } from './addon';
import { runsOnLibuv } from './busy-time';
import { JsBackend } from './js-backend';
import { NativeBackend } from './native-backend';

const FIX =
  'Reinstall frame-pacer, or give setAddonPath() or FRAME_PACER_ADDON the path of a ' +
  'frame_pacer.node built for this machine.';

function setting<T extends string>(name: string, choices: T[]): T | 'auto' {
  return checkChoice(name, process.env[name] || 'auto', ['auto', ...choices]);
}

/** Loads the addon, or falls back to JavaScript with one warning. */
export function selectBackend(): Backend {
  refuseSnapshot();
  const backend = openBackend();
  freezeAddonPath();
  return backend;
}

/** A snapshot can hold no addon, and a time in it means nothing to the process that restores it. */
function refuseSnapshot(): void {
  if (!runsOnLibuv || !startupSnapshot.isBuildingSnapshot()) return;
  throw stateError(
    'frame-pacer cannot use the real clock while a startup snapshot is being built. Make ' +
      'limiters and waits in the function given to v8.startupSnapshot.setDeserializeMainFunction().',
  );
}

function openBackend(): Backend {
  const wanted = setting('FRAME_PACER_BACKEND', ['native', 'js']);
  const waker = setting('FRAME_PACER_WAKER', ['thread']);
  // The Windows back end reads this one itself.
  setting('FRAME_PACER_TIMER', ['plain']);
  if (wanted === 'js') return new JsBackend('FRAME_PACER_BACKEND is "js"');
  try {
    const { addon, path } = loadAddon();
    return new NativeBackend(addon, path, waker === 'thread');
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    const problem = `frame-pacer could not load its native addon: ${reason}. ${FIX}`;
    if (wanted === 'native') throw withCode(new Error(problem, { cause }), 'ERR_ADDON_UNAVAILABLE');
    process.emitWarning(
      `${problem} Until then it uses a JavaScript back end, which is less precise and costs more ` +
        'CPU. FRAME_PACER_BACKEND=js silences this warning.',
      { code: 'FRAME_PACER_FALLBACK' },
    );
    return new JsBackend(reason);
  }
}
