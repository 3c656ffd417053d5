import { DURATION_MS, LOOPS, play, SCENES } from '../../sim/scenes';

export function animationErrorTable(): string[][] {
  const rows = [
    ['Scene', 'Loop', 'Frames', 'With error', 'Mean error, ms', 'Max error, ms', 'Final fps'],
  ];
  for (const [sceneName, scene] of Object.entries(SCENES)) {
    for (const [loopName, makeLoop] of Object.entries(LOOPS)) {
      const frames = play(scene, makeLoop);
      const errors = frames.map(({ errorMs }) => errorMs).filter((errorMs) => errorMs > 0);
      rows.push([
        sceneName,
        loopName,
        String(frames.length),
        String(errors.length),
        (errors.reduce((sum, errorMs) => sum + errorMs, 0) / frames.length).toFixed(3),
        Math.max(0, ...errors).toFixed(3),
        String(frames.filter(({ at }) => at > DURATION_MS - 999).length),
      ]);
    }
  }
  return rows;
}
