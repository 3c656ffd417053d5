import { test, vi } from 'vitest';
import defineScenarios from './scenarios.cjs';

const TIMERS = ['Timeout', 'Interval', 'Immediate'].flatMap((name) => [
  `set${name}`,
  `clear${name}`,
]);
const toFake = [...TIMERS, 'Date', 'performance', 'hrtime', 'nextTick', 'queueMicrotask'];

defineScenarios({
  test,
  install: () => vi.useFakeTimers({ toFake }),
  remove: () => vi.useRealTimers(),
  advance: (ms) => vi.advanceTimersByTimeAsync(ms),
  forget: defineScenarios.clearRequireCache,
});
