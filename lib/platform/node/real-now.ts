// performance.now(), out of reach of a test runner's fakes. They replace the global object, or
// hide its method behind one of their own, but they leave the prototype alone.

import { performance as nodePerformance } from 'node:perf_hooks';

type Performance = Pick<typeof nodePerformance, 'now' | 'timeOrigin'>;

/** Takes `now` from the prototype, or from the object itself in Bun, which keeps it there. */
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
  // The `performance` of a simulated page, such as jsdom's, reads the global that fakes replace. So
  // we read Node's clock, and shift it to the page's origin.
  const nodeNow = nowOf(nodePerformance);
  const offsetMs = nodePerformance.timeOrigin - hostPerformance.timeOrigin;
  return () => nodeNow() + offsetMs;
}

export const realNow = bindNow();
