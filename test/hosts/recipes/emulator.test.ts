import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { runEmulator } from '../../../examples/recipes/emulator';
import { runRecipe } from './run-recipe';

function emulate(workMs) {
  const clock = new VirtualClock();
  let counts = { frames: 0, draws: 0 };
  const machine = {
    runFrame: () => clock.advance(workMs(counts.frames++)),
    draw: () => counts.draws++,
  };
  const emulator = runEmulator(machine, clock);
  return async (speed, ms) => {
    counts = { frames: 0, draws: 0 };
    emulator.setSpeed(speed);
    await clock.runFor(ms);
    return counts;
  };
}

test('frames of 25 and 5 ms in turn keep the console’s rate', async () => {
  const play = emulate((frame) => (frame % 2 ? 5 : 25));
  expect(await play(1, 10_000)).toEqual({ frames: 597, draws: 597 });
});

test.each([
  [4, 238],
  [Infinity, 500],
])('speed %d runs %d frames a second, draws few, and leaves no debt', async (speed, frames) => {
  const play = emulate(() => 2);
  const fast = await play(speed, 1000);
  expect(Math.abs(fast.frames - frames)).toBeLessThanOrEqual(2);
  expect(fast.draws).toSatisfy((draws) => draws >= 45 && draws <= 60);
  expect((await play(1, 1000)).frames).toBeOneOf([59, 60]);
});

test('a host that is too slow skips drawing, but not all of it', async () => {
  const { frames, draws } = await emulate(() => 25)(1, 5000);
  expect(draws).toSatisfy((count) => count >= 50 && count < frames / 3);
});

test('timers still fire at unlimited speed in real time', async () => {
  expect(await runRecipe('emulator.ts')).toMatch(/speed Infinity: [1-9].*\nspeed 1: /);
});
