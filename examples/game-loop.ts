// A ball simulated at 30 Hz and drawn at 120 fps: alpha places it between its last two states.

import { GameLoop } from 'frame-pacer';

const ball = { x: 0, lastX: 0, speed: 0.06 };

const loop = new GameLoop({
  tickRate: 30,
  fps: 120,
  update(stepMs, tick) {
    ball.lastX = ball.x;
    ball.x += ball.speed * stepMs;
    if (tick < 15) return;
    loop.stop();
    console.log(`After ${tick} ticks the ball is at ${ball.x.toFixed(1)}`);
  },
  render(alpha) {
    const x = ball.lastX + (ball.x - ball.lastX) * alpha;
    console.log(`${' '.repeat(Math.round(2 * x))}o`);
  },
}).start();
