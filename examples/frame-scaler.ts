// One second of a game that was written for 25 fps, run at four rates.

import { crossedFrames, FrameLimiter, FrameScaler } from 'frame-pacer';

async function play(fps: number): Promise<string> {
  const scaler = new FrameScaler({ referenceFps: 25 });
  const hero = { x: 0, glow: 1, pose: 0, swings: 0, cooldown: 30, sparks: 0 };

  // Catching up makes every step one period, however busy the machine is.
  for await (const frame of new FrameLimiter({
    fps,
    whenLate: 'catch-up',
    maxCatchUpMs: Infinity,
  })) {
    scaler.update(frame.stepMs);
    hero.x += scaler.scale(4);
    hero.glow *= scaler.decay(0.9);
    hero.cooldown -= scaler.wholeFrames;
    if (scaler.chance(8)) hero.sparks += 1;

    const lastPose = hero.pose;
    hero.pose = (hero.pose + scaler.scale(1)) % 10;
    if (crossedFrames(lastPose, hero.pose, 10).includes(2)) hero.swings += 1;
    if (frame.count === fps) break;
  }
  const { x, glow, cooldown, swings, sparks } = hero;
  const state = `x ${x.toFixed(1)}, glow ${glow.toFixed(4)}, cooldown ${cooldown}, ${swings} swings`;
  return `${fps} fps: ${state}; by chance, ${sparks} sparks`;
}

Promise.all([25, 60, 144, 250].map(play)).then((lines) => console.log(lines.join('\n')));
