// performance.now(), out of reach of a test runner's fakes. They replace the global object, or
// hide its method behind one of their own, but they leave the prototype alone.

import { performance as nodePerformance } from 'node:perf_hooks';

type Performance = Pick<typeof nodePerformance, 'now' | 'timeOrigin'>;

/** Bun has the method on the object itself. */
function nowOf(source: Performance): () => number {
  return (Object.getPrototypeOf(source).now ?? source.now).bind(source);
}

/** A page has a `performance` of its own. If a fake has already replaced it, Node's has to do. */
const hostPerformance: Performance =
  Object.prototype.toString.call(globalThis.performance) === '[object Performance]'
    ? globalThis.performance
    : nodePerformance;

/** Whether the time is Chromium's, as in an Electron renderer. */
export const usesPageClock =
  hostPerformance !== nodePerformance && process.versions.electron !== undefined;

function bindNow(): () => number {
  if (usesPageClock || hostPerformance === nodePerformance) return nowOf(hostPerformance);
  // A simulated page, such as jsdom's, would ask the global that fakes replace.
  const nodeNow = nowOf(nodePerformance);
  const offsetMs = nodePerformance.timeOrigin - hostPerformance.timeOrigin;
  return () => nodeNow() + offsetMs;
}

export const realNow = bindNow();
