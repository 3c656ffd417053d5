import { expect, test } from 'vitest';
import { runProgram } from './program';

test('a spin ends, and not early, when the cycle counter jumps or stops', async (context) => {
  expect(await runProgram(context, 'spin', ['test/native/spin_test.cc'])).toMatch(
    /CounterJumpsForward\s+CounterJumpsBack.*CounterStops/s,
  );
});
