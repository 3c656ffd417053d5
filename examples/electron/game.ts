// The rules of a brick breaker. They know nothing of clocks: time is the step that they are given.

export const ARENA = { width: 640, height: 600 };
export const PADDLE = { width: 96, height: 12, y: 556 };
export const BRICK = { width: 58, height: 22, columns: 10, rows: 6, left: 30, top: 84 };
export const BALL_RADIUS = 7;

/** In pixels per millisecond. */
const PADDLE_SPEED = 1.1;
const ballSpeed = (level: number): number => Math.min(0.9, 0.36 + 0.06 * level);
/** How far from upright the paddle's edge sends the ball, in radians. */
const STEEPEST = 1.05;

export interface World {
  /** In 'demo' the game plays itself. In 'ready' the ball rests on the paddle. */
  phase: 'demo' | 'ready' | 'playing' | 'over';
  score: number;
  lives: number;
  level: number;
  paddleX: number;
  ball: { x: number; y: number; dx: number; dy: number };
  /** Row by row, whether each brick stands. */
  bricks: boolean[];
}

const clamp = (value: number, low: number, high: number): number =>
  Math.min(high, Math.max(low, value));

const fullWall = (): boolean[] => new Array(BRICK.rows * BRICK.columns).fill(true);

function newWorld(phase: World['phase']): World {
  const x = ARENA.width / 2;
  const ball = { x, y: PADDLE.y - BALL_RADIUS, dx: Math.sin(0.5), dy: -Math.cos(0.5) };
  return { phase, score: 0, lives: 3, level: 1, paddleX: x, ball, bricks: fullWall() };
}

export class Game {
  world = newWorld('demo');
  /** Where the player wants the paddle. It may be infinitely far, while a key is held. */
  #target = ARENA.width / 2;
  #returns = 0;

  aim(x: number): void {
    this.#target = x;
  }

  steer(direction: number): void {
    this.#target = direction === 0 ? this.world.paddleX : direction * Infinity;
  }

  serve(): void {
    if (this.#isPlayers) this.world.phase = 'playing';
    else this.world = newWorld('ready');
  }

  step(stepMs: number): void {
    const { world } = this;
    if (world.phase === 'over') return;
    // The demo meets the ball off centre, so that no two returns are alike.
    const target = this.#isPlayers ? this.#target : world.ball.x + 36 * Math.sin(this.#returns + 1);
    const reach = PADDLE_SPEED * stepMs;
    const x = world.paddleX + clamp(target - world.paddleX, -reach, reach);
    world.paddleX = clamp(x, PADDLE.width / 2, ARENA.width - PADDLE.width / 2);

    if (world.phase === 'ready') this.#restBall();
    else this.#moveBall(ballSpeed(world.level) * stepMs);
  }

  get #isPlayers(): boolean {
    return this.world.phase === 'ready' || this.world.phase === 'playing';
  }

  #restBall(): void {
    this.world.ball = { ...newWorld('ready').ball, x: this.world.paddleX };
  }

  #moveBall(distance: number): void {
    const { world } = this;
    const { ball } = world;
    // One axis at a time, which tells what side of a brick was hit.
    const x = ball.x + ball.dx * distance;
    const leadX = x + Math.sign(ball.dx) * BALL_RADIUS;
    if (leadX < 0 || leadX > ARENA.width || this.#breakBrickAt(leadX, ball.y)) ball.dx *= -1;
    else ball.x = x;
    const y = ball.y + ball.dy * distance;
    const leadY = y + Math.sign(ball.dy) * BALL_RADIUS;
    if (leadY < 0 || this.#breakBrickAt(ball.x, leadY)) ball.dy *= -1;
    else ball.y = y;

    const offCentre = (ball.x - world.paddleX) / (PADDLE.width / 2 + BALL_RADIUS);
    const atPaddle = ball.dy > 0 && leadY >= PADDLE.y && ball.y < PADDLE.y + PADDLE.height;
    if (atPaddle && Math.abs(offCentre) <= 1) {
      this.#returns += 1;
      ball.dx = Math.sin(offCentre * STEEPEST);
      ball.dy = -Math.cos(offCentre * STEEPEST);
    } else if (ball.y > ARENA.height + BALL_RADIUS) {
      if (this.#isPlayers) world.lives -= 1;
      this.#nextBall();
    } else if (!world.bricks.includes(true)) {
      world.level += 1;
      world.bricks = fullWall();
      this.#nextBall();
    }
  }

  #nextBall(): void {
    if (this.#isPlayers) this.world.phase = this.world.lives > 0 ? 'ready' : 'over';
    this.#restBall();
  }

  #breakBrickAt(x: number, y: number): boolean {
    const column = Math.floor((x - BRICK.left) / BRICK.width);
    const row = Math.floor((y - BRICK.top) / BRICK.height);
    const index = row * BRICK.columns + column;
    if (column < 0 || column >= BRICK.columns || !this.world.bricks[index]) return false;
    this.world.bricks[index] = false;
    this.world.score += 10 * (BRICK.rows - row);
    return true;
  }
}
