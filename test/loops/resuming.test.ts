import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameLimiter, MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { column, startVirtual, virtualLimiter } from '../support/virtual';

/** Runs a 1000 ms limiter for 900 ms, pauses it for 5250 ms, and gives its next two frames. */
async function afterPause({ options = {}, meanwhile = () => {}, resume = (l) => l.resume() }) {
  const { clock, limiter, frames } = startVirtual({ periodMs: 1000, ...options });
  await clock.runFor(900);
  limiter.pause();
  await clock.runFor(250);
  meanwhile(limiter);
  await clock.runFor(5000);
  frames.length = 0;
  resume(limiter);
  await clock.runFor(4000);
  expect(limiter.counts()).toMatchObject({ skipped: 0, misses: { overrun: 0 } });
  return frames.slice(0, 2).map(({ time }) => time - 6150);
}

const setPeriod = (periodMs) => (limiter) => Object.assign(limiter, { periodMs });
const keepGrid = (value) => (limiter) => limiter.resume({ keepGrid: value });

test.each([
  ['the time that was left', {}, [100, 1100]],
  ['that, less a lead', { options: { leadMs: 30 } }, [70, 1070]],
  ['that, despite a second pause()', { meanwhile: (l) => l.pause() }, [100, 1100]],
  ['a period, after reset()', { resume: (l) => [l.resume(), l.reset()] }, [1000, 2000]],
  ['a period, after a reset() in the pause', { meanwhile: (l) => l.reset() }, [1000, 2000]],
  ['the rest of a longer period', { meanwhile: setPeriod(2000) }, [1100, 3100]],
  ['no time, if a shorter period had passed', { meanwhile: setPeriod(100) }, [0, 100]],
  ['a new period, after reset()', { meanwhile: (l) => setPeriod(400)(l).reset() }, [400, 800]],
  ["the old grid's next slot, with keepGrid", { resume: keepGrid(true) }, [850, 1850]],
  ['that at a new rate', { meanwhile: setPeriod(400), resume: keepGrid(true) }, [250, 650]],
  ['that by default with an origin', { options: { origin: 200 } }, [50, 1050]],
  [
    'the time left, if so asked',
    { options: { origin: 200 }, resume: keepGrid(false) },
    [300, 1300],
  ],
])('the frame after resume() waits for %s', async (_, scenario, times) => {
  expect(await afterPause(scenario)).toEqual(times);
});

test('a 2 Hz limiter that is paused after each 400 ms has 20 frames in 10 s of play', async () => {
  const { clock, limiter, frames } = startVirtual({ fps: 2 });
  for (let round = 0; round < 25; round++) {
    await clock.runFor(400);
    limiter.pause();
    await clock.runFor(777);
    limiter.resume();
  }
  expect(column(frames, 'deltaMs')).toEqual(Array(20).fill(500));
});

test.each([-4000, 4321])('a seek by %d ms in a pause leaves the time that was left', async (ms) => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  const frames = [];
  const limiter = new FrameLimiter({ periodMs: 1000, clock }).start((frame) => frames.push(frame));
  await base.runFor(1900);
  limiter.pause();
  clock.seek(1900 + ms);
  limiter.resume();
  await base.runFor(100);
  expect(frames[1]).toMatchObject({ slot: 2, time: 2000 + ms, deltaMs: 1000, miss: null });
});

test('frames that were owed at the pause are still owed after it', () => {
  const { clock, limiter } = virtualLimiter({ periodMs: 10, whenLate: 'catch-up' });
  limiter.waitSync();
  clock.advance(35);
  limiter.pause();
  clock.advance(60_000);
  limiter.resume();
  expect(limiter.waitSync()).toMatchObject({ slot: 2, behind: 2, latenessMs: 25, deltaMs: 35 });
});

test('pauses change nothing about the frames but their place on the clock', () => {
  const options = fc.record({
    periodMs: fc.constantFrom(8, 20, 125),
    whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
    leadMs: fc.constantFrom(0, 3),
    immediate: fc.boolean(),
  });
  const move = fc.record({
    workMs: fc.constantFrom(0, 1, 5, 30, 400),
    pauseMs: fc.nat(5000),
    periodMs: fc.constantFrom(undefined, undefined, 8, 19, 20, 125),
  });
  const play = (settings, moves, pauses) => {
    const { clock, limiter } = virtualLimiter(settings);
    const frames = moves.map(({ workMs, pauseMs, periodMs }) => {
      const { time: _, deadline: __, ...frame } = limiter.waitSync();
      clock.advance(workMs);
      if (pauses) limiter.pause();
      if (pauses) clock.advance(pauseMs);
      if (periodMs) limiter.periodMs = periodMs;
      limiter.resume();
      return frame;
    });
    return [frames, limiter.stats()];
  };
  fc.assert(
    fc.property(options, fc.array(move, { maxLength: 30, size: 'max' }), (settings, moves) => {
      expect(play(settings, moves, true)).toEqual(play(settings, moves, false));
    }),
  );
});
