import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { MediaClock } from 'frame-pacer';
import { expect, test } from 'vitest';
import { joinGame } from '../../../examples/recipes/ws-game/client';
import { TICK_RATE } from '../../../examples/recipes/ws-game/protocol';
import { nearestRank } from '../../../lib/stats/summary';
import { seeded } from '../../../sim/random';
import { openTab } from '../../support/browsers';
import { root } from '../../support/run-node';
import { GameWorld } from './game-world';
import { jitteringLink } from './jitter';
import { runRecipe } from './run-recipe';

/** How early the inputs came at a percentile. One that was refused counts as the latest of all. */
function earlyMsAt(percent, results) {
  return nearestRank(
    Float64Array.from(results, (r) => r.earlyMs ?? -Infinity).sort(),
    percent * 10,
  );
}

test.each([200, -200])('a client %d ppm off stays just ahead of its server', async (ppm) => {
  const world = new GameWorld(1000 + ppm);
  const { clock } = world;
  const results = [];
  const controls = { move: () => 1, onResult: (result) => results.push(result) };
  const client = joinGame(world.connect, controls, new MediaClock({ clock, speed: 1 + ppm / 1e6 }));
  await clock.runFor(120_000);

  // The last few may still be on their way.
  const ticks = results
    .map(({ tick }) => tick)
    .sort((a, b) => a - b)
    .slice(0, -10);
  expect(ticks).toEqual(ticks.map((_, index) => ticks[0] + index));
  expect(earlyMsAt(3, results)).toBeGreaterThan(0);
  expect(earlyMsAt(50, results)).toBeLessThan(25);
  expect(Math.abs(client.server.status().driftPpm + ppm)).toBeLessThan(50);
  expect(world.serverClock.now() - client.drawTime()).toSatisfy((ms) => ms > 53 && ms < 100);

  client.leave();
  await world.game.loop.stop();
  await clock.runFor(1000);
  expect(clock.pending).toBe(0);
});

test('a stall of the link leaves the lead as it was, and a restart is announced', async () => {
  const world = new GameWorld(1);
  const jumps = [];
  const controls = { move: () => 1, onResult() {}, onJump: (jump) => jumps.push(jump) };
  const { server } = joinGame(world.connect, controls, world.clock);
  await world.clock.runFor(20_000);
  const usualMs = server.aheadMs;
  world.stall(3000);
  await world.clock.runFor(6000);
  expect(Math.abs(server.now() - world.serverClock.now() - usualMs)).toBeLessThan(15);
  world.restart();
  await world.clock.runFor(500);
  expect(jumps.map(({ from, to }) => Math.sign(to - from))).toEqual([1, -1]);
});

test('within 350 ms of a restart, the server has an input that counts', async () => {
  const world = new GameWorld(1);
  let arrivals = [];
  const onResult = ({ tick, earlyMs }) => {
    if (earlyMs !== undefined) arrivals.push((tick * 1000) / TICK_RATE - earlyMs);
  };
  joinGame(world.connect, { move: () => 1, onResult }, world.clock);
  await world.clock.runFor(60_000);
  // The server's time begins again at 0.
  world.restart();
  arrivals = [];
  await world.clock.runFor(1000);
  expect(arrivals[0]).toBeLessThan(350);
});

test('the server refuses a tick that is past or far off, and drops a garbled client', async () => {
  const { clock, game, connect } = new GameWorld(1);
  const socket = connect();
  const log = [];
  socket.addEventListener('message', ({ data }) => log.push(JSON.parse(data).type));
  socket.addEventListener('close', () => log.push('closed'));
  await clock.runFor(100);
  for (const tick of [game.loop.tick, game.loop.tick + 600, 'soon']) {
    socket.send(JSON.stringify({ type: 'input', tick, move: 1 }));
  }
  await clock.runFor(200);
  socket.send('{');
  await clock.runFor(200);
  expect(log).toEqual(['refused', 'refused', 'refused', 'closed']);
});

/** Starts the server in a process of its own, and returns the URL of a jittering relay to it. */
async function serveThroughRelay(context) {
  const args = ['--require=tsx/cjs', 'examples/recipes/ws-game/server.ts', '0'];
  const server = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  context.onTestFinished(() => void server.kill());
  const port = Number(/:(\d+)/.exec(await once(server.stdout, 'data'))[1]);
  const random = seeded(77_777);
  const forward = (from, to) => {
    const link = jitteringLink((data) => (data ? to.write(data) : to.end()), random);
    // An error is followed by a close, which is passed on.
    from
      .setNoDelay()
      .on('data', link)
      .on('close', link.bind(null, null))
      .on('error', () => {});
  };
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    forward(near, far);
    forward(far, near);
  }).listen(0, '127.0.0.1');
  context.onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  return `ws://127.0.0.1:${relay.address().port}`;
}

/** The bounds are wide because a busy machine adds to the relay's jitter. */
function expectInputsAhead(results) {
  const moved = results.filter(({ type }) => type === 'moved');
  expect(moved.map(({ position }) => position)).toEqual(moved.map((_, index) => index + 1));
  expect(earlyMsAt(50, results.slice(-120))).toSatisfy((ms) => ms > 0 && ms < 500);
}

test('in two processes, through a jittering relay, inputs arrive ahead of their tick', async (context) => {
  const output = await runRecipe('ws-game/play.ts', await serveThroughRelay(context), '240', '200');
  expectInputsAhead(JSON.parse(`[${output.trim().replaceAll('\n', ',')}]`));
});

/** Runs in the page. */
function playInPage(url) {
  const results = [];
  const clock = new recipe.MediaClock({ speed: 1.0002 });
  return new Promise((resolve) => {
    const onResult = (result) => {
      if (results.push(result) < 240) return;
      game.leave();
      resolve(results);
    };
    const game = recipe.joinGame(() => new WebSocket(url), { move: () => 1, onResult }, clock);
  });
}

test('the same client does so in Chromium', async (context) => {
  const contents = "export * from './client'; export { MediaClock } from 'frame-pacer';";
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: join(root, 'examples/recipes/ws-game') },
    bundle: true,
    globalName: 'recipe',
    write: false,
  });
  const [page, url] = await Promise.all([openTab(context, 'Chromium'), serveThroughRelay(context)]);
  await page.addScriptTag({ content: outputFiles[0].text });
  expectInputsAhead(await page.evaluate(playInPage, url));
});
