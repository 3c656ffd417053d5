import { asyncLimiter, BUILT_IN, blockingLimiter } from '../../dist/cli/bench/contenders';

/** A learned margin can grow to hide late wakes. A fixed one cannot, so each mode runs both ways. */
const FIXED_MS = 0.5;

export const FIXED = [
  asyncLimiter('async-fixed', `async, spinMs: ${FIXED_MS}`, { spinMs: FIXED_MS }),
  blockingLimiter('blocking-fixed', `blocking, spinMs: ${FIXED_MS}`, { spinMs: FIXED_MS }),
];

export const LIMITERS = [
  asyncLimiter('async', 'async'),
  blockingLimiter('blocking', 'blocking'),
  ...FIXED,
];

export const YARDSTICKS = BUILT_IN.filter(({ id }) => id === 'set-interval' || id === 'pure-spin');

/** A fixed margin turns the hold off, which is the fault that the check beside other work plants. */
export const BESIDE_WORK = [
  asyncLimiter('working', 'async, beside requests'),
  asyncLimiter('no-hold', 'async, beside requests, with no hold', { spinMs: 0.2 }),
  { ...asyncLimiter('quiet', 'async, in a quiet server'), quiet: true },
];

export const contenders = [...LIMITERS, ...YARDSTICKS, ...BESIDE_WORK];
