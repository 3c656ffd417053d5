import { expect, test } from 'vitest';
import { runProgram } from '../native/program';

test('ticks convert exactly for a century of uptime, at odd frequencies', async (context) => {
  expect(await runProgram(context, 'tick-rate', ['test/conformance/tick_rate_test.cc'])).toMatch(
    /WindowsFrequencies\s+MachTimebases/,
  );
});
