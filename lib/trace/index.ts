import { fileURLToPath } from 'node:url';
import { checkBoolean, checkInteger, checkOptions } from '../base/check';
import { typeError } from '../base/errors';
import { realNow } from '../platform/node/real-now';
import { realImmediate } from '../platform/node/real-timers';
import { DEFAULT_MAX_FRAMES, type Evidence, MOST_FRAMES } from './evidence';
import { stuckLead } from './explain/lead';
import { missesOf } from './explain/misses';
import { Recorder } from './recorder';
import { formatOf } from './save';
import { Store } from './store';
import type { Recording, RecordOptions } from './types';
import { saveWhole } from './whole-file';

export type { Collection, Culprit, Miss, Recording, RecordOptions, Site, Ticks } from './types';

function pathOf(path: string | { href: string }): string {
  if (typeof path === 'string') return path.startsWith('file:') ? fileURLToPath(path) : path;
  if (typeof path?.href !== 'string') throw typeError('path', 'a path or a file: URL', path);
  return fileURLToPath(path.href);
}

/** Records every loop on this thread, from now until `stop()`. It keeps no process alive. */
export function recordFrames(options: RecordOptions = {}): Recording {
  checkOptions(options, ['maxFrames', 'profile']);
  const { maxFrames = DEFAULT_MAX_FRAMES, profile = false } = options;
  const store = new Store(checkInteger('maxFrames', maxFrames, 1, MOST_FRAMES));
  const recorder = new Recorder(store.tables, checkBoolean('profile', profile), store.afterFrame);
  let stoppedAt: number | undefined;
  let stopped: Promise<void> | undefined;

  function evidence(): Evidence {
    recorder.collect();
    return store.evidence(recorder.thread, stoppedAt ?? realNow());
  }

  function notes(): string[] {
    const thread = store.evidence(recorder.thread, stoppedAt ?? realNow());
    return [...(thread.stuck ?? []).map((stuck) => stuckLead(stuck).text), ...thread.notes];
  }

  function stop(): Promise<void> {
    recorder.stopListening();
    stoppedAt ??= realNow();
    // Node reports a garbage collection on the next turn of the event loop.
    stopped ??= new Promise<void>((next) => realImmediate(next)).then(() => recorder.close());
    return stopped;
  }

  return {
    stop,
    [Symbol.asyncDispose]: stop,
    misses: () => missesOf(evidence()),
    notes,
    async save(target) {
      const path = pathOf(target);
      await saveWhole(path, formatOf('path', path)([evidence()]));
    },
  };
}
