import { fileURLToPath } from 'node:url';
import { checkBoolean, checkInteger, checkOptions } from '../core/check';
import { typeError } from '../core/errors';
import { realImmediate } from '../host/real-timers';
import { DEFAULT_MAX_FRAMES, type Evidence, evidenceOf, MOST_FRAMES } from './evidence';
import { missesOf } from './explain/frames';
import { Recorder } from './recorder';
import { formatOf } from './save';
import type { Recording, RecordOptions } from './types';
import { saveWhole } from './whole-file';

export type { Collection, Culprit, Miss, Recording, RecordOptions, Site } from './types';

function pathOf(path: string | { href: string }): string {
  if (typeof path === 'string') return path.startsWith('file:') ? fileURLToPath(path) : path;
  if (typeof path?.href !== 'string') throw typeError('path', 'a path or a file: URL', path);
  return fileURLToPath(path.href);
}

/** Records every loop on this thread, from now until `stop()`. It keeps no process alive. */
export function recordFrames(options: RecordOptions = {}): Recording {
  const { maxFrames = DEFAULT_MAX_FRAMES, profile = false } = checkOptions(options, [
    'maxFrames',
    'profile',
  ]);
  const recorder = new Recorder(
    checkInteger('maxFrames', maxFrames, 1, MOST_FRAMES),
    checkBoolean('profile', profile),
  );
  let stopped: Promise<void> | undefined;

  function evidence(): Evidence {
    recorder.collect();
    return evidenceOf(recorder.thread, recorder.tables);
  }

  function stop(): Promise<void> {
    recorder.stopListening();
    // Node reports a garbage collection on the next turn of the event loop.
    stopped ??= new Promise<void>((next) => realImmediate(next)).then(() => recorder.close());
    return stopped;
  }

  return {
    stop,
    [Symbol.asyncDispose]: stop,
    misses: () => missesOf(evidence()),
    notes: () => recorder.thread.notes,
    async save(target) {
      const path = pathOf(target);
      await saveWhole(path, formatOf('path', path)([evidence()]));
    },
  };
}
