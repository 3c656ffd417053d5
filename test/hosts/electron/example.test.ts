import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ARENA, Game, PADDLE } from '../../../examples/electron/game';
import { Display } from '../../../examples/electron/page/display';
import { driveExample } from '../../../scripts/electron/drive-example';

describe('the example, in Electron', () => {
  const problems = [];
  let app = null;
  let page = null;
  const eventually = (read) => expect.poll(read, { timeout: 30_000 });
  const textOf = (selector) => page.$eval(selector, (element) => element.textContent);
  const text = (selector) => eventually(() => textOf(selector));
  const number = (selector) => eventually(async () => parseFloat(await textOf(selector)));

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

  test("locks to the page's display, and shows the age of its input", async () => {
    await text('#lock').toMatch(/\d+ Hz/);
    // This shows the wiring. The share is up to the host, so on-time.test.ts holds it on virtual time.
    await number('#on-time').toBeGreaterThan(0);
    await number('#input-age').toBeGreaterThan(0);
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
    await text('#legend').toContain('16.67');
  });

  test('goes on with the same game after a reload, and locks again', async () => {
    await page.reload();
    await number('#on-time').toBeGreaterThan(0);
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

describe("the example's count of refreshes", () => {
  /** Shows a display every refresh but each seventh, at times rounded as a page's are. */
  const show = (display, hz, refreshes, from = 0) => {
    for (let refresh = 0; refresh <= refreshes; refresh++) {
      const time = Math.round((from + (refresh * 1000) / hz) * 10) / 10;
      if (refresh % 7 !== 3) display.onAnimationFrame(time);
    }
  };

  test.each([30, 59.94, 75, 143.86, 240, 360])('finds %d Hz, and counts skipped ones', (hz) => {
    const display = new Display();
    show(display, hz, 70);
    expect(Math.abs(display.hz - hz)).toBeLessThanOrEqual(0.01 * hz);
    const before = display.refresh;
    show(display, hz, 700, 70_000 / hz);
    expect(display.refresh - before).toBe(700);
  });

  test('follows the window to another display', () => {
    const display = new Display();
    show(display, 144, 144);
    show(display, 60, 90, 1000);
    expect(display.hz).toBe(60);
  });
});
