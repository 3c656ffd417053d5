import { seeded } from '../../../sim/random';

/**
 * A window's animation frames, on a virtual clock. Each has its refresh's time, rounded to `grainMs`,
 * and is called up to `lateMs` after that. A hidden window has none.
 */
export function simulatedSource(clock, options = {}) {
  const { refreshRate = 60, phaseMs = 0, grainMs = 0.1, lateMs = 3, offsetMs = 0 } = options;
  const random = seeded(7);
  const periodMs = 1000 / refreshRate;
  const requests = new Map();
  let latestRequest = 0;
  const source = {
    requests,
    refreshes: 0,
    isInFrame: false,
    isHidden: false,
    requestAnimationFrame(callback) {
      requests.set(++latestRequest, callback);
      return latestRequest;
    },
    cancelAnimationFrame: (request) => requests.delete(request),
  };
  const latestRefresh = () => Math.floor((clock.now() - phaseMs) / periodMs + 1e-9);
  const awaitRefresh = () =>
    clock.schedule(phaseMs + (latestRefresh() + 1) * periodMs + random() * lateMs, refresh);
  function refresh() {
    const time = offsetMs + phaseMs + latestRefresh() * periodMs;
    awaitRefresh();
    if (source.isHidden) return;
    source.refreshes += 1;
    source.isInFrame = true;
    for (const [request, callback] of [...requests]) {
      if (requests.delete(request)) callback(Math.round(time / grainMs) * grainMs);
    }
    source.isInFrame = false;
  }
  awaitRefresh();
  return source;
}
