import { expect, test } from 'vitest';
import { LOOPS, play, SCENES } from '../../sim/scenes';
import { near, R } from './support';

const wrongFrames = (frames) => frames.filter(({ errorMs }) => errorMs > 0);

test('hiccups that miss no vblank upset a measured delta, and not DisplayPacer', () => {
  const scene = SCENES['24.8 ms hiccups'];
  const measured = wrongFrames(play(scene, LOOPS['measured delta']));
  expect(measured.slice(0, 2).map(({ stepMs }) => stepMs)).toEqual(near([24.8, 2 * R - 24.8]));

  const paced = play(scene, LOOPS.DisplayPacer);
  expect(paced.map(({ displayedMs }) => displayedMs)).toEqual(near(Array(719).fill(R)));
  expect(wrongFrames(paced)).toEqual([]);
});

test('in a heavy scene, only frames around a change of interval are wrong, and 60 fps returns', () => {
  const scene = SCENES['heavy, then light'];
  expect(wrongFrames(play(scene, LOOPS['fixed 16.67 ms'])).length).toBeGreaterThan(140);

  const paced = play(scene, LOOPS.DisplayPacer);
  const changes = paced.filter(({ stepMs }, n) => stepMs !== (paced[n - 1]?.stepMs ?? R));
  expect(changes.map(({ stepMs }) => stepMs)).toEqual([2 * R, R]);
  const [rise, drop] = changes;
  expect(wrongFrames(paced).map((frame) => paced.indexOf(frame) - paced.indexOf(rise))).toEqual([
    -2, 0,
  ]);
  expect(drop.at).toBeLessThan(7000 + 200 + 5 * R);
  expect(paced.at(-1).displayedMs).toBeCloseTo(R);
});
