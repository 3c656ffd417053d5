// A render loop in an @kmamal/sdl window. Up and Down change the rate, and Escape quits.

import sdl from '@kmamal/sdl';
import { FrameLimiter } from 'frame-pacer';

const WIDTH = 640;
const HEIGHT = 360;
const STRIDE = WIDTH * 4;
const pixels = Buffer.alloc(STRIDE * HEIGHT);

function fill(x: number, y: number, width: number, height: number, rgba: string): void {
  for (let row = y; row < y + height; row++) {
    pixels.fill(rgba, row * STRIDE + x * 4, row * STRIDE + (x + width) * 4, 'hex');
  }
}

// With vsync on, render() would block and the display would set the pace.
const window = sdl.video.createWindow({ width: WIDTH, height: HEIGHT, vsync: false });
// The async loop leaves the event loop free, which is where SDL's events arrive.
const limiter = new FrameLimiter({ fps: 120 });
const frameTimes: number[] = [];
let angle = 0;

window.on('keyDown', ({ key }) => {
  if (key === 'up') limiter.fps = Math.min(240, limiter.fps + 30);
  if (key === 'down') limiter.fps = Math.max(30, limiter.fps - 30);
  if (key === 'escape') window.destroyGently();
});

window.on('close', () => {
  limiter.stop();
  console.log(JSON.stringify(limiter.stats(), null, 2));
});

limiter.start((frame) => {
  angle += frame.stepMs / 1000;
  if (frameTimes.push(frame.deltaMs) > WIDTH / 4) frameTimes.shift();

  fill(0, 0, WIDTH, HEIGHT, '101820ff');
  fill(Math.round(300 + 260 * Math.sin(angle)), 80, 40, 40, 'ffb000ff');
  for (const [index, ms] of frameTimes.entries()) {
    const height = Math.min(180, Math.round(ms * 6));
    fill(index * 4, HEIGHT - height, 3, height, '40c080ff');
  }
  window.render(WIDTH, HEIGHT, STRIDE, 'rgba32', pixels);
});
