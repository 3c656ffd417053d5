import { ARENA, BALL_RADIUS, BRICK, PADDLE, type World } from '../game';
import { contextOf, setText } from './dom';

const ROW_COLOURS = ['#ff5d8f', '#ff8c5a', '#ffd166', '#5ee6a8', '#4cc9f0', '#8f8cff'];
const BURST_MS = 600;
const SPARKS = 14;
const PROMPTS: Record<World['phase'], string> = {
  demo: 'Click or press Space to play',
  ready: 'Click or press Space to serve',
  playing: '',
  over: 'Game over. Click or press Space',
};

const context = contextOf('#arena');
let standing: boolean[] = [];
let bursts: { brick: number; ageMs: number }[] = [];

export function ageSparks(stepMs: number): void {
  for (const burst of bursts) burst.ageMs += stepMs;
  bursts = bursts.filter(({ ageMs }) => ageMs + stepMs < BURST_MS);
}

/** `trail` is where the ball has just been, newest first. `sinceTickMs` moves the sparks on. */
export function drawArena(world: World, trail: World['ball'][], sinceTickMs: number): void {
  context.clearRect(0, 0, ARENA.width, ARENA.height);
  world.bricks.forEach((stands, brick) => {
    if (!stands && standing[brick]) bursts.push({ brick, ageMs: 0 });
    if (!stands) return;
    const { x, y, colour } = place(brick);
    box(x, y, BRICK.width - 4, BRICK.height - 4, colour);
    box(x, y - 5, BRICK.width - 12, 2, '#ffffff55');
  });
  standing = world.bricks;

  for (const { brick, ageMs } of bursts) drawBurst(brick, (ageMs + sinceTickMs) / BURST_MS);
  trail.forEach(({ x, y }, age) => {
    const fade = 1 - age / trail.length;
    disc(x, y, BALL_RADIUS * fade, '#4cc9f0', 0.35 * fade);
  });
  disc(world.ball.x, world.ball.y, BALL_RADIUS * 2, '#4cc9f0', 0.15);
  disc(world.ball.x, world.ball.y, BALL_RADIUS, '#ffffff', 1);
  box(world.paddleX, PADDLE.y + PADDLE.height / 2, PADDLE.width, PADDLE.height, '#e8ecff');

  setText('#score', String(world.score));
  setText('#level', String(world.level));
  setText('#lives', String(world.lives));
  setText('#prompt', PROMPTS[world.phase]);
}

function place(brick: number): { x: number; y: number; colour: string } {
  const row = Math.floor(brick / BRICK.columns);
  return {
    x: BRICK.left + ((brick % BRICK.columns) + 0.5) * BRICK.width,
    y: BRICK.top + (row + 0.5) * BRICK.height,
    colour: ROW_COLOURS[row] as string,
  };
}

/** Sparks are a function of their age, so they move alike at any frame rate. */
function drawBurst(brick: number, age: number): void {
  const { x, y, colour } = place(brick);
  for (let spark = 0; spark < SPARKS; spark++) {
    const angle = brick + spark * 2.4;
    const radius = (25 + 5 * spark) * Math.sqrt(age);
    const fall = 70 * age * age;
    disc(x + radius * Math.cos(angle), y + radius * Math.sin(angle) + fall, 2.5, colour, 1 - age);
  }
}

function box(x: number, y: number, width: number, height: number, colour: string): void {
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, 5);
  fill(colour, 1);
}

function disc(x: number, y: number, radius: number, colour: string, opacity: number): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  fill(colour, opacity);
}

function fill(colour: string, opacity: number): void {
  context.globalAlpha = opacity;
  context.fillStyle = colour;
  context.fill();
}
