// What each code block leaves to its reader (`given`), and what must be true (`check`) once it has
// run for `forMs` on the clock `virtual`. `note(value)` adds to `calls`, and the time to `times`.

/** Animation frames at 144 Hz. */
const WINDOW = `
  let refreshes = 0;
  const window = {
    requestAnimationFrame(callback) {
      const time = (++refreshes * 1000) / 144;
      virtual.schedule(time, () => callback(time));
      return refreshes;
    },
  };`;

const GAME_IN_A_PAGE = {
  given: `${WINDOW} let ticks = 0; const update = () => ticks++, render = note;`,
  check: 'assert.equal(calls.length, 144); assert.ok(ticks >= 59 && ticks <= 60);',
};

/** The frame that is noted second takes 110 ms. */
const STALL = 'const stall = () => calls.length === 2 && virtual.advance(110);';

export const SETUPS = {
  'README.md#frame-pacer/3': {
    given: 'console.log = note;',
    forMs: 5000,
    check: 'assert.equal(calls.length, 1); near(calls[0].p99, 0);',
  },

  'docs/api.md#imports-sleeps-and-errors': {
    given: 'virtual.schedule(9, note); virtual.schedule(11, note);',
    forMs: 10,
    check: 'assert.deepEqual([times, now()], [[9], 10]);',
  },

  'docs/browser.md#run-in-a-browser': GAME_IN_A_PAGE,

  'docs/clocks.md#keep-a-songs-or-a-servers-time': {
    given: 'const lights = { show: note };',
    check: 'assert.equal(calls.length, 37); near(calls[0], 90_000 + 1000 / 30);',
  },
  'docs/clocks.md#syncedclock': {
    given: `
      const { setInterval } = require('frame-pacer/timers');
      const socket = {
        send(text) {
          const data = JSON.stringify({ ...JSON.parse(text), time: virtual.now() + 20 + 5000 });
          virtual.schedule(virtual.now() + 40, () => socket.onmessage({ data }));
        },
      };`,
    forMs: 20_000,
    check: `
      assert.ok(server.status().settled && server.aheadMs >= 20);
      assert.ok(Math.abs(server.now() - (25_000 + server.aheadMs)) < 2);`,
  },

  'docs/display-pacing.md#draw-in-step-with-a-display': {
    given: `${WINDOW} Object.assign(globalThis, window); const draw = note;`,
    check: 'assert.ok(calls.length >= 60 && calls.length <= 61); near(calls.at(-1), 1000 / 60);',
  },
  'docs/display-pacing.md#deltasmoother': {
    given: 'const animate = note, deltaMs = 6.854;',
    check: `
      for (const step of [calls[0], smoother.next(7.423), smoother.next(6.691)]) near(step, 6.944);`,
  },
  'docs/display-pacing.md#displaypacer': {
    given: `
      let running = true;
      const animate = (stepMs) => { note(stepMs); running = calls.length < 30; };
      const swapChain = {
        present(id, at) {
          const readyAt = now();
          virtual.schedule(at, () => swapChain.onShown({ id, at, readyAt }));
        },
      };`,
    check: `
      assert.deepEqual([display.stats().frames, display.stats().late], [30, 0]);
      near(calls.at(-1), 1000 / 60);`,
  },
  'docs/display-pacing.md#with-gameloop': {
    given: `
      const display = new DisplayPacer({ refreshRate: 60 });
      const state = { ms: 0 };
      const update = (stepMs) => { state.ms += stepMs; };
      const advanced = ({ ms }, byMs) => ms + byMs, draw = note;
      const swapChain = {
        present(id, at) {
          const readyAt = now();
          virtual.schedule(at, () => display.presented({ id, at, readyAt }));
        },
      };`,
    check: 'for (let n = 5; n < 59; n++) near(calls[n] - calls[n - 1], 1000 / 60);',
  },

  'docs/game-loop.md#run-a-game-or-a-server-tick': {
    given: 'let x = 0, lastX = 0; const speed = 1, draw = note;',
    check:
      'near(x, 1000); for (let n = 10; n < 144; n++) near(calls[n] - calls[n - 1], 1000 / 144);',
  },
  'docs/game-loop.md#in-a-page-or-a-window': GAME_IN_A_PAGE,
  'docs/game-loop.md#pausing-and-stepping': {
    given: 'const loop = new GameLoop({ tickRate: 10, update: note }).start();',
    check: 'assert.deepEqual([times.length, times[0], times[1]], [11, 0, 100]);',
  },
  'docs/game-loop.md#one-tick-number-everywhere': {
    given: `
      const matchStart = -1000, serverTime = new MediaClock();
      const update = (stepMs, tick) => note(tick);`,
    check: 'assert.deepEqual([...calls.slice(0, 2), ...calls.slice(-2)], [61, 61, 120, 120]);',
  },
  'docs/game-loop.md#fixedtimestep': {
    given: 'let alpha; const update = note, render = (value) => { alpha = value; };',
    check: 'onFrame(175); assert.equal(calls.length, 10); near(alpha, 0.5);',
  },

  'docs/late-frames.md#choose-what-happens-after-a-stall': {
    given: `
      let emulated = 0;
      ${STALL}
      const draw = () => { note(); stall(); }, emulate = () => emulated++;`,
    check: 'assert.deepEqual([calls.length, emulated], [55, 60]);',
  },

  'docs/limiter.md#run-a-loop-at-a-steady-rate': {
    given: 'const draw = note;',
    check: 'assert.equal(calls.length, 60); near(calls[0], 1000 / 60);',
  },
  'docs/limiter.md#other-ways-to-wait': {
    given: `
      const limiter = new FrameLimiter({ fps: 100 });
      const draw = (stepMs) => { note(stepMs); if (calls.length === 2) limiter.stop(); };`,
    check: 'assert.deepEqual(times, [30, 40]);',
  },
  'docs/limiter.md#starting-just-in-time': {
    given: `
      const readInput = () => {}, draw = () => virtual.advance(3);
      const present = () => virtual.advance(5);`,
    forMs: 10_000,
    check: 'const { leadMs } = limiter.history().at(-1); assert.ok(leadMs >= 3 && leadMs < 5);',
  },

  'docs/metrics.md#watch-a-running-server': {
    given: `
      const loop = new GameLoop({ tickRate: 50, update() {} }).start();
      await virtual.runFor(1000);
      console.log = (...values) => note(values);`,
    check: `
      assert.deepEqual(calls, [['P99 jitter is 0 ms', { overrun: 0, blocked: 0, wake: 0 }, 0]]);`,
  },
  'docs/metrics.md#the-channel': {
    given: `
      console.warn = note;
      const { FrameLimiter } = require('frame-pacer');
      new FrameLimiter({ fps: 50, name: 'room' }).start(({ count }) => {
        if (count === 1) virtual.advance(25);
      });`,
    check: "assert.deepEqual(calls, ['room: frame 2 was 5 ms late']);",
  },
  'docs/metrics.md#one-limiter-or-one-for-each-room': {
    given: "Math.random = () => 0.5; const name = 'room', update = note;",
    check: 'near(times[0], 25);',
  },

  'docs/ports.md#port-a-game-that-assumes-one-frame-rate': {
    given: 'let x = 0, glow = 1; Math.random = () => 0; const spark = note;',
    check: `
      for (let n = 0; n < 10; n++) onFrame(4);
      near(x, 4); near(glow, 0.9); assert.equal(calls.length, 10);`,
  },
  'docs/ports.md#catchuppacer': {
    given: `
      let running = true;
      const step = () => virtual.advance(calls.length === 0 ? 40 : 10);
      const flip = (syncInterval) => { note(syncInterval); running = calls.length < 3; };`,
    check: 'assert.deepEqual(calls, [1, 0, 1]); near(times[2] - times[1], 26.667);',
  },

  'docs/recipes.md#start-from-a-working-program': {
    given: `
      const fps = 60, machine = { runFrame: () => 1000 / 60 };
      let queuedUpTo = 40;
      const card = {
        queuedMs: () => queuedUpTo - virtual.now() * 1.001,
        queue(ms) { note(card.queuedMs()); queuedUpTo += ms; },
      };`,
    forMs: 60_000,
    check: 'assert.ok(Math.min(...calls) > 0 && Math.abs(calls.at(-1) - 40) < 2);',
  },
  'docs/recipes.md#capture-at-a-constant-rate': {
    given: `${STALL} const capture = () => now(), video = { write(picture) { note(picture); stall(); } };`,
    check: 'assert.deepEqual([calls.length, new Set(calls).size], [30, 28]);',
  },
  'docs/recipes.md#a-load-generator': {
    given: `
      ${STALL}
      const latencies = [], onFailure = assert.fail;
      const request = () => { note(); stall(); return sleep(5); };`,
    check: 'assert.equal(calls.length, 500); assert.ok(Math.max(...latencies) >= 110);',
  },

  'docs/testing.md#test-code-that-uses-frame-pacer': {
    check: 'assert.equal(limiter.counts().frames, 50);',
  },
  'docs/testing.md#timerclock/2': {
    given: `
      const { mock } = require('node:test');
      const { FrameLimiter } = require('frame-pacer');
      const startMyLoop = () => new FrameLimiter({ fps: 50, clock: testing.timerClock }).start(note);`,
    check: 'assert.equal(calls.length, 50);',
  },
  'docs/testing.md#setdefaultclock': {
    given: 'const beforeEach = note, afterEach = note;',
    check: `
      performance.now = () => 1234;
      calls[0]();
      assert.equal(now(), 1234);
      calls[1]();
      assert.notEqual(now(), 1234);`,
  },

  'docs/timed-items.md#send-packets-or-notes-on-time': {
    given: 'const packets = [1, 2, 3, 4, 5, 6], socket = { send: note };',
    check: 'assert.deepEqual(times, [0, 0, 0, 0, 20, 40]);',
  },
  'docs/timed-items.md#speed-pause-and-seek': {
    given: 'const notes = [{ ms: 100 }, { ms: 100 }, { ms: 350 }], play = note;',
    check: 'assert.deepEqual(times, [100, 100, 350]);',
  },
  'docs/timed-items.md#precise-timers': {
    given: `
      const sendState = note, socket = new (require('node:events'))();
      virtual.schedule(510, () => socket.emit('close'));`,
    check: 'assert.equal(times.length, 30); near(times.at(-1), 500);',
  },

  'docs/troubleshooting.md#recordframes': {
    given: `
      const { existsSync, mkdtempSync, rmSync } = require('node:fs');
      const folder = mkdtempSync(require('node:os').tmpdir() + '/frame-pacer-');
      process.chdir(folder);
      process.on('exit', () => { process.chdir('..'); rmSync(folder, { recursive: true }); });
      testing.setDefaultClock(null);`,
    check: `
      await new (require('frame-pacer').FrameLimiter)({ fps: 100 }).wait();
      await process.listeners('SIGUSR2')[0]();
      assert.ok(existsSync('ticks.html'));`,
  },

  'docs/waiting.md#keep-frames-on-time-beside-other-work': {
    given: `
      const limiter = new (require('frame-pacer').FrameLimiter)({ fps: 100 }).start(() => {});
      const entities = Array(200).fill({});
      const write = () => { note(); virtual.advance(1); };`,
    check: 'assert.equal(calls.length, 200); near(limiter.stats().latenessMs.max, 0);',
  },
};
