import { expect, test } from 'vitest';
import { WakeModel } from '../../../lib/wait/margin/wake-model';

/** A timer that claims no tick, and sleeps 100 times a second. */
function timer() {
  const model = new WakeModel(0);
  let now = 0;
  function sleep(overshootMs, times = 1) {
    for (let n = 0; n < times; n++) {
      now += 10;
      if (overshootMs > model.marginMs) model.wokeLate(overshootMs, 1);
      model.learn(now, Float64Array.of(overshootMs));
    }
  }
  function beLateAfterNextCut() {
    while (model.marginMs > 0.1) sleep(0.02);
    sleep(0.3, 5);
  }
  sleep(0.3, 100);
  return { model, sleep, beLateAfterNextCut };
}

test('late wakes that follow one cut of the margin restore it only for a while', () => {
  const { model, sleep, beLateAfterNextCut } = timer();
  beLateAfterNextCut();
  sleep(0.02, 100);
  expect(model.marginMs).toBeGreaterThan(0.3);
  sleep(0.02, 200);
  expect(model.marginMs).toBeLessThan(0.05);
});

test('late wakes that follow the next cut too are taken for a tick', () => {
  const { model, sleep, beLateAfterNextCut } = timer();
  beLateAfterNextCut();
  beLateAfterNextCut();
  sleep(0.02, 3000);
  expect(model.marginMs).toBeGreaterThan(0.3);
});
