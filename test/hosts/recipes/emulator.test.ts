import { MediaClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import {
  BUFFER_MS,
  CONSOLE_FPS,
  runEmulator,
  SAMPLE_RATE,
} from '../../../examples/recipes/emulator';
import { SimulatedSoundCard } from '../../../examples/recipes/simulated-sound-card';
import { seeded } from '../../../sim/random';
import { runRecipe } from './run-recipe';

const SILENCE = new Float32Array(1024);
const samplesIn = (frames) => Math.floor((frames * SAMPLE_RATE) / CONSOLE_FPS);

/** `play` runs it for a while. Its `worstMs` is how far the buffer was off target at a deadline. */
function emulate(workMs, cardSpeed = 1, drawMs = 0) {
  const clock = new VirtualClock();
  const cardPower = new MediaClock({ clock });
  const card = new SimulatedSoundCard(cardPower, cardSpeed);
  let total = 0;
  let queuedAtStartMs = 0;
  let counts = { frames: 0, draws: 0, worstMs: 0 };
  const machine = {
    runFrame() {
      queuedAtStartMs = card.exactlyQueuedMs();
      clock.advance(workMs(counts.frames++));
      return SILENCE.subarray(0, samplesIn(++total) - samplesIn(total - 1));
    },
    draw({ deadline, time }) {
      const errorMs = queuedAtStartMs - (deadline - time) - BUFFER_MS;
      counts.worstMs = Math.max(counts.worstMs, Math.abs(errorMs));
      counts.draws++;
      clock.advance(drawMs);
    },
  };
  const { limiter, setSpeed } = runEmulator(machine, card, clock);
  const play = async (speed, ms) => {
    counts = { frames: 0, draws: 0, worstMs: 0 };
    setSpeed(speed);
    await clock.runFor(ms);
    return counts;
  };
  return { clock, card, cardPower, limiter, play };
}

test.each([
  [1.001, 3600],
  [0.999, 200],
])('with a card at %d it stays in step for %d s', async (cardSpeed, seconds) => {
  const random = seeded();
  const work = (frame) => (frame % 3600 === 3599 ? 30 : 2 + random());
  const { card, limiter, play } = emulate(work, cardSpeed);
  await play(1, 10_000);
  const { frames, worstMs } = await play(1, seconds * 1000);
  expect(card.underruns).toBe(0);
  expect(limiter.counts().skipped).toBe(0);
  expect(Math.abs(frames - seconds * CONSOLE_FPS * cardSpeed)).toBeLessThan(2);
  expect(worstMs).toBeLessThan(2);
  expect(limiter.history().at(-1).leadMs).toSatisfy((ms) => ms > 2.5 && ms < 4);
});

test.each([70, 300, 60_000])('a stall of %d ms costs one underrun, and no burst', async (ms) => {
  const { clock, card, play } = emulate(() => 2, 1.001);
  await play(1, 10_000);
  clock.advance(ms);
  expect((await play(1, 1000)).frames).toBeLessThanOrEqual(62);
  await play(1, 8000);
  expect((await play(1, 10_000)).worstMs).toBeLessThan(2);
  expect(card.underruns).toBe(1);
});

test.each([100, 1000, 30_000])(
  'a card that stops for %d ms leaves no lasting delay',
  async (ms) => {
    const { card, cardPower, play } = emulate(() => 2, 1.001);
    await play(1, 10_000);
    cardPower.pause();
    await play(1, ms);
    cardPower.resume();
    await play(1, 10_000);
    expect((await play(1, 10_000)).worstMs).toBeLessThan(2);
    expect(card.underruns).toBe(0);
  },
);

test('frames of 25 and 5 ms in turn keep the console’s rate', async () => {
  const { card, play } = emulate((frame) => (frame % 2 ? 5 : 25));
  await play(1, 10_000);
  const { frames, draws } = await play(1, 10_000);
  expect(frames).toBeOneOf([597, 598]);
  expect([draws, card.underruns]).toEqual([frames, 0]);
});

test.each([
  [4, 238],
  [Infinity, 500],
])('speed %d runs %d frames a second, draws few, and leaves no debt', async (speed, frames) => {
  const { play } = emulate(() => 2);
  await play(1, 5000);
  const fast = await play(speed, 1000);
  expect(Math.abs(fast.frames - frames)).toBeLessThanOrEqual(2);
  expect(fast.draws).toSatisfy((draws) => draws >= 45 && draws <= 60);
  expect((await play(1, 1000)).frames).toBeOneOf([59, 60, 61]);
  await play(1, 8000);
  expect((await play(1, 5000)).worstMs).toBeLessThan(2);
});

test('a host that cannot draw every frame keeps the rate and the sound', async () => {
  const { card, play } = emulate(() => 10, 1.001, 10);
  await play(1, 10_000);
  const { frames, draws } = await play(1, 10_000);
  expect(Math.abs(frames - 598)).toBeLessThanOrEqual(2);
  expect(draws).toSatisfy((count) => count > 350 && count < 420);
  expect(card.underruns).toBe(0);
});

test('a host that is too slow even to emulate still draws', async () => {
  const { frames, draws } = await emulate(() => 25).play(1, 5000);
  expect(frames).toBeGreaterThanOrEqual(195);
  expect(draws).toSatisfy((count) => count >= 50 && count < frames);
});

test('timers still fire at unlimited speed in real time', async () => {
  expect(await runRecipe('emulator.ts')).toMatch(/speed Infinity: [1-9].*\nspeed 1: /);
});
