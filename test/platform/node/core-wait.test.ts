import { expect, test } from 'vitest';
import { coreWaitMs } from '../../../lib/platform/node/core-wait';

test("a thread's wait for a core is read from Linux's totals", () => {
  expect(coreWaitMs('900 2500000 7\n')).toBe(2.5);
  expect(coreWaitMs('')).toBeNaN();
  if (process.platform === 'linux') expect(coreWaitMs()).toBeGreaterThanOrEqual(0);
});
