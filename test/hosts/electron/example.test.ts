import type { ElectronApplication, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ARENA, Game, PADDLE } from '../../../examples/electron/game';
import { Timeline } from '../../../examples/electron/page/timeline';
import { driveExample } from '../../../scripts/electron/drive-example';

describe('the example, in Electron', () => {
  const problems = [];
  let app: ElectronApplication;
  let page: Page;
  const eventually = (read) => expect.poll(read, { timeout: 30_000 });
  const text = (selector) => eventually(() => page.textContent(selector));
  const number = (selector) => eventually(async () => parseFloat(await page.textContent(selector)));

  /** The middle of what is drawn across the paddle's row, to the nearest 10 pixels. */
  const paddleX = () =>
    eventually(() =>
      page.evaluate(
        ([y, width]) => {
          const canvas = document.querySelector('#arena');
          const row = canvas
            .getContext('2d')
            .getImageData(0, y * devicePixelRatio, canvas.width, 1);
          const opacity = row.data.filter((_, index) => index % 4 === 3);
          const middle = (opacity.indexOf(255) + opacity.lastIndexOf(255)) / 2;
          return Math.round((middle / canvas.width) * (width / 10)) * 10;
        },
        [PADDLE.y + PADDLE.height / 2, ARENA.width],
      ),
    );

  beforeAll(async () => {
    ({ app, page } = await driveExample());
    page.on('pageerror', (error) => problems.push(error));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  });

  afterAll(async () => {
    await app?.close();
    expect(problems).toEqual([]);
  });

  test('plays itself, in a page without Node, and measures both loops', async () => {
    await number('#score').toBeGreaterThan(0);
    expect(await page.evaluate(() => typeof require)).toBe('undefined');
    await number('#pacer .p99').toBeGreaterThan(0);
    await number('#interval .p99').toBeGreaterThan(0);
    const processes = await app.evaluate(({ app }) => app.getAppMetrics());
    expect(processes).toContainEqual(expect.objectContaining({ name: 'Simulation' }));
  });

  test('follows the mouse and the keys, and scores', async () => {
    await page.keyboard.press('Space');
    await text('#prompt').toContain('serve');
    await text('#score').toBe('0');
    await page.mouse.move(200, 300);
    await paddleX().toBe(200);
    await page.keyboard.down('ArrowRight');
    await paddleX().toBe(590);
    await page.keyboard.up('ArrowRight');
    await page.keyboard.press('Space');
    await number('#score').toBeGreaterThan(0);
  });

  test('caps the simulation and the drawing on battery, and lifts the cap', async () => {
    await app.evaluate(({ powerMonitor }) => powerMonitor.emit('on-battery'));
    await text('#power').toContain('Battery');
    await text('#legend').toContain('33.33');
    await number('#pacer .fps').toBeLessThan(31);
    await number('#drawn').toBeLessThanOrEqual(31);
    await app.evaluate(({ powerMonitor }) => powerMonitor.emit('on-ac'));
    await text('#legend').toContain('6.94');
  });

  test('goes on with the same game after a reload', async () => {
    await page.reload();
    await number('#score').toBeGreaterThan(0);
  });
});

describe("the example's rules", () => {
  const run = (game, seconds, each = () => {}) => {
    for (let tick = 0; tick < seconds * 144; tick++) {
      each(game.world);
      game.step(1000 / 144);
    }
    return game.world;
  };

  test('a level can be won', () => {
    expect(run(new Game(), 300).level).toBeGreaterThan(1);
  });

  test('a player who dodges the ball loses three lives, and can start again', () => {
    const game = new Game();
    game.serve();
    const world = run(game, 120, ({ phase, ball }) => {
      if (phase === 'ready') game.serve();
      game.aim(ball.x < ARENA.width / 2 ? ARENA.width : 0);
    });
    expect(world).toMatchObject({ phase: 'over', lives: 0 });
    game.serve();
    expect(game.world).toMatchObject({ phase: 'ready', lives: 3, score: 0 });
  });
});

test("the example's page blends snapshots across the offset between the clocks", (context) => {
  const clock = vi.spyOn(performance, 'now');
  context.onTestFinished(() => clock.mockRestore());
  const timeline = new Timeline();
  // The page's clock is 1000 ms ahead, and the second snapshot is held up by 7 ms.
  for (const [time, arrival, paddleX] of [
    [0, 1000, 100],
    [10, 1017, 120],
  ]) {
    clock.mockReturnValue(arrival);
    timeline.add({ time, world: { ...new Game().world, paddleX } });
  }
  expect([990, 1005, 1050].map((time) => timeline.worldAt(time).paddleX)).toEqual([100, 110, 120]);
});
