import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { MediaClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { joinGame } from '../../../examples/recipes/ws-game/client';
import { hostGame } from '../../../examples/recipes/ws-game/server';
import { nearestRank } from '../../../lib/core/summary';
import { seeded } from '../../support/random';
import { root } from '../../support/run-node';
import { openPage } from '../../support/tools';
import { jitteringLink } from './jitter';
import { runRecipe } from './run-recipe';

/** How early the inputs came at a percentile. One that was refused counts as the latest of all. */
function earlyMsAt(percent, results) {
  return nearestRank(
    Float64Array.from(results, (r) => r.earlyMs ?? -Infinity).sort(),
    percent * 10,
  );
}

/** A server that has been up for an hour, and the two ends of a connection to it. */
function simulate(seed) {
  const clock = new VirtualClock();
  const random = seeded(seed);
  const game = hostGame(new MediaClock({ clock, time: 3_600_000 }));
  const ends = [new EventTarget(), new EventTarget()];
  for (const [index, end] of ends.entries()) {
    const deliver = (data) => ends[1 - index].dispatchEvent(new MessageEvent('message', { data }));
    end.send = jitteringLink(deliver, random, clock);
    end.close = () => ends.map((each) => each.dispatchEvent(new Event('close')));
  }
  game.admit(ends[0]);
  return { clock, game, socket: ends[1] };
}

test.each([200, -200])('a client %d ppm off stays just ahead of its server', async (ppm) => {
  const { clock, game, socket } = simulate(1000 + ppm);
  const results = [];
  const controls = { move: () => 1, onResult: (result) => results.push(result) };
  const client = joinGame(socket, controls, new MediaClock({ clock, speed: 1 + ppm / 1e6 }));
  await clock.runFor(120_000);

  // The last few may still be on their way.
  const ticks = results
    .map(({ tick }) => tick)
    .sort((a, b) => a - b)
    .slice(0, -10);
  expect(ticks).toEqual(ticks.map((_, index) => ticks[0] + index));
  expect(client.loop.tick - game.loop.tick).toBeOneOf([2, 3]);
  expect(earlyMsAt(3, results)).toBeGreaterThan(0);
  expect(earlyMsAt(50, results)).toBeLessThan(25);
  expect(Math.abs(client.server.status().driftPpm + ppm)).toBeLessThan(50);

  socket.close();
  await game.loop.stop();
  await clock.runFor(1000);
  expect(clock.pending).toBe(0);
});

test('the server refuses a tick that is past or far off, and drops a garbled client', async () => {
  const { clock, game, socket } = simulate(1);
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
  const socket = new WebSocket(url);
  const results = [];
  const onResult = (result) => results.push(result) === 240 && socket.close();
  const clock = new recipe.MediaClock({ speed: 1.0002 });
  socket.onopen = () => recipe.joinGame(socket, { move: () => 1, onResult }, clock);
  return new Promise((resolve) => socket.addEventListener('close', () => resolve(results)));
}

test('the same client does so in Chromium', async (context) => {
  const contents = "export * from './client'; export { MediaClock } from 'frame-pacer';";
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: join(root, 'examples/recipes/ws-game') },
    bundle: true,
    globalName: 'recipe',
    write: false,
  });
  const [page, url] = await Promise.all([openPage(context), serveThroughRelay(context)]);
  await page.addScriptTag({ content: outputFiles[0].text });
  expectInputsAhead(await page.evaluate(playInPage, url));
});
