// On the real clock, so these assert only what noise cannot break.

import { describe, expect, test } from 'vitest';
import { evaluate, runScript } from '../support/run-node';

const linux = process.platform === 'linux';

describe.each([
  [linux ? 'timerfd' : 'thread', { FRAME_PACER_BACKEND: 'native' }],
  ['thread', { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: 'thread' }],
  ['setTimeout', { FRAME_PACER_BACKEND: 'js' }],
])('woken by %s', (waker, env) => {
  test('no way of waiting is early, by now() or by performance.now()', async () => {
    const result = await evaluate(
      `let checked = 0, early = 0;
       const check = (deadline) => { checked++; if (Math.min(performance.now(), pacer.now()) < deadline) early++; };
       for (const spinMs of ['auto', 0, 0.5, Infinity]) {
         const make = () => new pacer.FrameLimiter({ fps: 1000, spinMs });
         const [a, b, c, d] = [make(), make(), make(), make()];
         await new Promise((done) => a.start((f) => { check(f.deadline); if (f.count === 30) done(a.stop()); }));
         for await (const f of b) { check(f.deadline); if (f.count === 30) break; }
         for (let n = 0; n < 30; n++) check((await c.wait()).deadline);
         for (let n = 0; n < 30; n++) check(d.waitSync().deadline);
         const time = pacer.now();
         await pacer.sleep(1.5, { spinMs }); check(time + 1.5);
         pacer.sleepUntilSync(time + 25, { spinMs }); check(time + 25);
       }
       return { checked, early, waker: pacer.backendInfo().waker };`,
      { env },
    );
    expect(result).toEqual({ checked: 488, early: 0, waker });
  });

  test('when every frame overruns, timers run between frames and I/O goes on', async () => {
    const results = await evaluate(
      `const net = require('node:net');
       const results = [];
       for (const options of [{ fps: 1000 }, { fps: 1000, whenLate: 'catch-up' }, { fps: Infinity }]) {
         const limiter = new pacer.FrameLimiter(options);
         let timerRan = true, starved = 0;
         limiter.start(() => {
           if (!timerRan) starved++;
           timerRan = false;
           setTimeout(() => { timerRan = true; }, 1);
           pacer.sleepSync(3);
         });
         await require('node:fs/promises').readFile('package.json');
         const server = net.createServer((socket) => socket.end('hello'));
         await new Promise((done) => server.listen(0, '127.0.0.1', done));
         const [reply] = await net.connect(server.address().port, '127.0.0.1').toArray();
         server.close();
         while (limiter.stats().frames < 40) await pacer.sleep(10);
         await limiter.stop();
         results.push({ starved, reply: String(reply) });
       }
       return results;`,
      { env },
    );
    expect(results).toEqual(Array(3).fill({ starved: 0, reply: 'hello' }));
  });

  test("a frame's immediate runs before the next frame, also after a long handler", async () => {
    const overtaken = await evaluate(
      `let pending = false, overtaken = 0;
       const handler = () => { for (const end = performance.now() + 11; performance.now() < end; ); };
       const limiter = new pacer.FrameLimiter({ fps: 200, whenLate: 'catch-up' });
       await new Promise((done) => limiter.start(({ count }) => {
         if (pending) overtaken++;
         pending = true;
         setImmediate(() => { pending = false; });
         if (count % 4 === 0) require('node:fs').stat('.', handler);
         if (count === 40) done(limiter.stop());
       }));
       return overtaken;`,
      { env },
    );
    expect(overtaken).toBe(0);
  });

  test.each([
    'new pacer.FrameLimiter({ fps: 100 }).start(() => {}).unref()',
    'new pacer.FrameLimiter({ fps: Infinity }).unref().start(() => {})',
    'new pacer.FrameLimiter({ fps: 0.001 }).start(() => {}).pause()',
    'await new pacer.FrameLimiter({ fps: 0.001 }).start(() => {}).stop()',
  ])('the process ends by itself after %s', async (body) => {
    expect(await runScript(body, { env })).toMatchObject({ code: 0, stderr: '' });
  });

  test('an error with no onError is uncaught, and stops only its own limiter', async () => {
    const result = await evaluate(
      `const errors = [];
       process.on('uncaughtException', (error) => errors.push(error.message));
       const make = () => new pacer.FrameLimiter({ fps: 500, origin: 0 });
       const failing = [
         make().start(() => { throw new Error('thrown'); }),
         make().start(async () => { throw new Error('rejected'); }),
       ];
       for await (const frame of make()) if (frame.count === 10) break;
       return { errors, states: failing.map((limiter) => limiter.state) };`,
      { env },
    );
    expect(result).toEqual({ errors: ['thrown', 'rejected'], states: ['stopped', 'stopped'] });
  });

  test('each worker has a clock and a queue of its own', async () => {
    const result = await evaluate(
      `const { Worker } = require('node:worker_threads');
       const source = \`(async () => {
         let early = 0;
         for await (const f of new (require('frame-pacer').FrameLimiter)({ fps: 500 })) {
           if (performance.now() < f.deadline) early++;
           if (f.count === 25) break;
         }
         require('node:worker_threads').parentPort.postMessage(early);
       })()\`;
       await pacer.sleep(1);
       return Promise.all([1, 2, 3].map(() => require('node:events').once(new Worker(source, { eval: true }), 'message')));`,
      { env },
    );
    expect(result).toEqual([[0], [0], [0]]);
  });
});

test('importing loads no addon and starts nothing', async () => {
  const loaded = `process.report.getReport().sharedObjects.some((file) => file.endsWith('frame_pacer.node'))`;
  expect(
    await evaluate(`const before = ${loaded}; pacer.now(); return [before, ${loaded}];`),
  ).toEqual([false, true]);
});

test('backendInfo() shows the coarse timer of the JavaScript back end on Windows', async () => {
  const body = `Object.defineProperty(process, 'platform', { value: 'win32' }); return pacer.backendInfo();`;
  const info = await evaluate(body, { env: { FRAME_PACER_BACKEND: 'js' } });
  expect(info).toMatchObject({ backend: 'js', resolutionMs: 15.625 });
});

test.runIf(linux)("a blocking wait leaves the thread's timer slack as it was", async () => {
  const slack = await evaluate(
    `const fs = require('node:fs');
     fs.writeFileSync('/proc/self/timerslack_ns', '77000');
     pacer.sleepSync(2);
     return Number(fs.readFileSync('/proc/self/timerslack_ns', 'utf8'));`,
  );
  expect(slack).toBe(77_000);
});

test('a sleep with ref: false lets the process end', async () => {
  const { code, stdout } = await runScript(`
    pacer.sleep(40_000, { ref: false }).then(() => console.log('far'));
    pacer.sleep(1, { ref: false }).then(() => console.log('near'));
    await pacer.sleep(20);`);
  expect([code, stdout]).toEqual([0, 'near\n']);
});
