// Both pages are in one file, so that each browser starts once.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { makeReport } from '../../../lib/cli/bench/report';
import { BROWSERS } from '../../support/browsers';
import { runCommand } from '../../support/run-node';
import { load, once, pacer, virtualRecording } from '../../trace/support';
import {
  brokenNumbers,
  colouredSpots,
  contrast,
  MARKUP,
  openFile,
  paintedShare,
  shown,
  textsOf,
  unreadable,
  watchCanvasText,
} from './support';

const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Makes a page when the first test asks for it. Resolves to its path, and what `make` returned. */
function fixture(name, make) {
  const path = join(folder, `${name}.html`);
  let made = null;
  return () => {
    made ??= make(path).then((facts) => ({ path, facts }));
    return made;
  };
}

const recorded = (name, ms, startLoops, options) =>
  fixture(name, async (path) => {
    const virtual = virtualRecording(options);
    startLoops(virtual);
    await virtual.clock.runFor(ms);
    await virtual.recording.stop();
    await virtual.recording.save(path);
    return virtual.recording.misses();
  });

const long = recorded('long', 180_000, ({ start }) =>
  start({ fps: 240, name: 'world' }, ({ count }) => (count % 24 === 0 ? 6 + (count % 7) : 0)),
);

const ROOM = 'eu-west-1/matchmaking/ranked/capture-the-flag/season-12/room-';
const rooms = recorded('rooms', 2000, ({ start }) => {
  start({ name: `${ROOM}1` }, once(30, 44));
  start({ name: `${ROOM}2`, origin: 3 }, once(100, 25));
  start({ name: MARKUP, origin: 6 }, once(150, 17));
});

const early = recorded(
  'early',
  20_000,
  ({ clock }) => {
    const update = (_, tick) => clock.advance(tick === 6030 ? 200 : 0);
    new pacer.GameLoop({ name: 'match', tickRate: 60, origin: -100_000, clock, update }).start();
  },
  { maxFrames: 200 },
);

/** A server that has been up for days has long tick numbers. */
const late = recorded('late', 500, ({ clock, start }) => {
  start({ name: `${ROOM}1` }, once(20, 80));
  new pacer.GameLoop({ name: 'match', tickRate: 60, origin: -1e9, clock, update() {} }).start();
});

const game = (clock, name, tickRate, workMs = () => 0) =>
  new pacer.GameLoop({
    name,
    tickRate,
    clock,
    update: (_, tick) => clock.advance(workMs(tick)),
  }).start();

const healthy = recorded('healthy', 3000, ({ start }) => {
  start({ name: 'chat', fps: 10 }, ({ count }) => (count % 10 === 5 ? 3 : 0));
  start({ name: 'lobby', fps: 10, origin: 1 });
});

/** One long stall, among small delays that add up to more. */
const dropping = recorded('dropping', 20_000, ({ clock, start }) => {
  game(clock, MARKUP, 60, (tick) => (tick === 100 ? 600 : 0));
  start({ name: 'nibbler', fps: 20, origin: 20 }, () => 4);
  start({ name: 'bystander', fps: 20, origin: 21 });
});

/** Every tenth tick of one room takes 30 ms of its 50, so it is never late itself. */
const heavy = recorded('heavy', 3000, ({ clock, start }) => {
  game(clock, 'heavy', 20, (tick) => (tick % 10 === 5 ? 30 : 0));
  for (const origin of [10, 20]) start({ name: `room-${origin}`, fps: 20, origin });
});

const crowd = recorded('crowd', 200, ({ start }) => {
  start({ name: 'hog' }, once(3, 44));
  for (let room = 1; room < 100; room++) start({ name: `room-${room}`, origin: 5 });
});

const empty = recorded('empty', 10, () => {});

/** A page of a real program, which has `pacer` and is run by the command. */
async function recordProgram(path, source, flags = []) {
  const program = path.replace(/html$/, 'js');
  writeFileSync(
    program,
    `const pacer = require(${JSON.stringify(load.resolve('frame-pacer'))});${source}`,
  );
  const record = ['dist/cli/main.js', 'record', ...flags, '--out', path];
  await runCommand(process.execPath, [...record, '--', process.execPath, program]);
}

/** The main thread has more frames than are kept, and its worker has fewer. */
const threaded = fixture('threaded', (path) =>
  recordProgram(
    path,
    `const { isMainThread, Worker } = require('node:worker_threads');
    const [name, fps, frames] = isMainThread ? ['fast', 500, 600] : ['slow', 20, 20];
    const limiter = new pacer.FrameLimiter({ name, fps });
    const run = () => limiter.start(({ count }) => count === frames && limiter.stop());
    if (isMainThread) new Worker(__filename).on('online', run);
    else run();`,
    ['--max-frames', '50'],
  ),
);

const hung = recorded('hung', 1700, ({ clock, start }) => {
  start({ name: 'lobby', fps: 20 });
  const limiter = new pacer.FrameLimiter({ name: MARKUP, fps: 20, clock });
  limiter.start(({ count }) => count === 3 && new Promise(() => {}));
});

/** Two functions of one name, in two files of one name. */
const profiled = fixture('profiled', async (path) => {
  for (const part of ['chat', 'physics']) {
    mkdirSync(join(folder, part));
    const burn = 'for (const end = Date.now() + 60; Date.now() < end; );';
    writeFileSync(join(folder, part, 'index.js'), `exports.run = function run() { ${burn} };`);
  }
  await recordProgram(
    path,
    `const parts = [require('./chat'), require('./physics')];
    const limiter = new pacer.FrameLimiter({ fps: 100 }).start(({ count }) => {
      if (count % 3 === 0) setImmediate(parts[count % 2].run);
      if (count === 26) limiter.stop();
    });`,
    ['--profile'],
  );
});

const benchmark = fixture('benchmark', async (path) => {
  const entry = (name, jitterMs, cpuMs, blocks = false) => ({
    contender: { id: name, name, blocks },
    rounds: [
      {
        stamps: [
          Array.from({ length: 151 }, (_, n) => 10 * n + (n % 2) * jitterMs * (n === 75 ? 9 : 1)),
        ],
        cpuMs,
        wallMs: 1000,
      },
    ],
    loopDelayP99Ms: null,
  });
  const entries = [
    entry('frame-pacer, async', 0.002, 30),
    entry('setInterval', 0.5, 10),
    entry(MARKUP, 0.7, 12),
    entry('pure spin', 0.001, 1000, true),
  ];
  const report = makeReport(entries, {
    rates: [100],
    loops: 1,
    workMs: 0,
    load: 0,
    durationMs: 1500,
  });
  writeFileSync(
    path,
    load('../../dist/cli/bench/html').htmlPage([{ entries, scenario: report.scenario }], report),
  );
});

async function rangeOf(page) {
  const [from, to] = (await textsOf(page, '#range'))[0].match(/[\d.]+/g).map(Number);
  return { from, to, width: to - from };
}
const range = (page, field) =>
  expect.poll(async () => (await rangeOf(page))[field], { timeout: 10_000 });

test('each page carries the licences of the code in it', async () => {
  const html = readFileSync((await empty()).path, 'utf8');
  expect(html).toMatch(/chart\.js\/LICENSE.*chartjs-plugin-zoom\/LICENSE\S*\s+The MIT License/s);
});

describe.each(BROWSERS)('in %s', (browser) => {
  const open = async (context, page, options) =>
    openFile(context, browser, (await page()).path, options);

  test('any miss of a long run is listed, and its row leads to the frames around it', async (context) => {
    const page = await open(context, long);
    const misses = (await long()).facts;
    expect(misses.length).toBeGreaterThan(1700);
    await page.select('#order', '1');
    await shown(page, '#misses-pages output').toEqual([`1 to 20 of ${misses.length}`]);
    await page.focus('#misses-pages input');
    await page.keyboard.press('End');
    await page.click('#misses tbody tr:last-child td:last-child');

    const { count, time } = misses.toSorted((a, b) => a.count - b.count).at(-1);
    await shown(page, '#verdict .lead').toEqual([
      expect.stringMatching(`^world, frame ${count}, .* its own work`),
    ]);
    expect((await textsOf(page, '#around td:first-child')).slice(0, 7)).toEqual(
      [-5, -4, -3, -2, -1, 0, 1].map((step) => `frame ${count + step}`),
    );
    const { from, to } = await rangeOf(page);
    expect([from, to]).toEqual([expect.closeTo(time / 1000, 0), expect.closeTo(time / 1000, 0)]);
    await expect
      .poll(() => page.$eval('canvas', (canvas) => canvas.getBoundingClientRect().top))
      .toBeGreaterThan(0);
  });

  test('the mouse zooms, pans and picks a miss, and a reload keeps the range', async (context) => {
    const page = await open(context, long);
    await page.$eval('canvas', (canvas) => canvas.scrollIntoView({ block: 'center' }));
    const { x, y } = await (await page.$('canvas')).boundingBox();
    const drag = async (from, to) => {
      await page.mouse.move(x + from, y + 100);
      await page.mouse.down();
      await page.mouse.move(x + to, y + 100, { steps: 3 });
      await page.mouse.up();
    };
    await drag(400, 500);
    await range(page, 'width').toBeLessThan(25);
    const zoomed = await rangeOf(page);
    await page.keyboard.down('Shift');
    await drag(600, 300);
    await page.keyboard.up('Shift');
    await range(page, 'from').toBeGreaterThan(zoomed.from + 2);
    await range(page, 'width').toBeCloseTo(zoomed.width, 0);

    const panned = await rangeOf(page);
    await expect
      .poll(() => page.evaluate(() => Number(location.hash.match(/from=([\d.]+)/)?.[1])))
      .toBeCloseTo(panned.from, 0);
    expect(await textsOf(page, '#verdict p')).toEqual([]);
    await page.reload();
    expect(await rangeOf(page)).toEqual(panned);
    await page.$eval('canvas', (canvas) => canvas.scrollIntoView({ block: 'center' }));
    await page.mouse.click(...(await colouredSpots(page))[0]);
    await shown(page, '#verdict .lead').toEqual([
      expect.stringContaining('its own work took 12 ms'),
    ]);
  });

  test('one selection governs the page, and survives Back and a reload', async (context) => {
    const page = await open(context, rooms);
    const everything = await textsOf(page, '#misses a');
    const expectRoom = async () => {
      await shown(page, '#loop :checked').toEqual([`${ROOM}2`]);
      expect(await textsOf(page, '#loops [aria-current=true] a')).toEqual([`${ROOM}2`]);
      expect(await textsOf(page, '#misses a')).toHaveLength(3);
      expect(await textsOf(page, '#culprits td:nth-child(2)')).toEqual(['1', '3', '1']);
      expect((await textsOf(page, '#legend > span')).slice(0, 2)).toEqual([
        'Own work (1)',
        'Another loop (4)',
      ]);
    };
    await page.click('#loops tbody tr:nth-child(2) a');
    await expectRoom();
    await page.reload();
    await expectRoom();
    await page.click('#culprits a');
    await shown(page, '#misses td:last-child').toEqual([
      `${ROOM}1 held the thread for 44 ms in frame 30`,
    ]);
    await page.evaluate(() => history.back());
    await shown(page, '#misses a').toHaveLength(3);
    await expectRoom();
    await page.evaluate(() => history.back());
    await shown(page, '#misses a').toEqual(everything);
    expect(await textsOf(page, '#loop :checked')).toEqual(['All 3 loops']);

    await page.select('#loop', '1');
    await expectRoom();
    await page.evaluate(() => location.assign('#loop=99&miss=1.5&culprit=x&from=9&to=2'));
    await shown(page, '#misses a').toEqual(everything);
  });

  test('an address from a longer recording shows as much of its range as there is', async (context) => {
    const page = await open(context, rooms);
    await page.evaluate(() => location.assign('#from=1.5&to=600'));
    await shown(page, '#range').toEqual(['1.500 to 1.997 s']);
    await page.evaluate(() => location.assign('#from=500&to=600'));
    await shown(page, '#range').toEqual(['0.00 to 2.00 s']);
    expect(await colouredSpots(page)).not.toContain(null);
  });

  test('"Next miss" goes on from the view, and keeps its zoom', async (context) => {
    const page = await open(context, long);
    const expectNext = async (button, count) => {
      await page.click(button);
      await shown(page, '#verdict .lead').toEqual([expect.stringContaining(`frame ${count},`)]);
    };
    await expectNext('#next', 25);
    // The chosen miss stays, far from the view, as it does when the reader pans.
    await page.evaluate(() =>
      location.assign(location.hash.replace(/from.*/, 'from=99.95&to=100.15')),
    );
    await range(page, 'from').toBe(99.95);
    const [first, second, third] = (await long()).facts
      .filter(({ time }) => time >= 99_955)
      .sort((a, b) => a.count - b.count);
    await expectNext('#next', first.count);
    await expectNext('#next', second.count);
    expect(await rangeOf(page)).toMatchObject({ from: 99.95, to: 100.15 });
    await expectNext('#next', third.count);
    const { from, to, width } = await rangeOf(page);
    expect([width, (from + to) / 2]).toEqual([
      expect.closeTo(0.2),
      expect.closeTo(third.time / 1000, 1),
    ]);
    await expectNext('#previous', second.count);
  });

  test.for([390, 970])(
    'at %i px, no frame number breaks between its digits',
    async (width, context) => {
      const page = await open(context, late, { width });
      await page.select('#order', '1');
      await shown(page, '#misses a').toHaveLength(2);
      await page.click('#misses a::-p-text(match)');
      await shown(page, '#around td:first-child').toContainEqual(
        expect.stringMatching(/^tick \d{8}$/),
      );
      expect(await brokenNumbers(page)).toEqual([]);
      expect(await unreadable(page)).toEqual([]);
    },
  );

  test("a thread's dropped stretch is shaded, although a worker has kept all its frames", async (context) => {
    const page = await open(context, threaded);
    const isShaded = async () => (await textsOf(page, '#legend .shaded')).length > 0;
    expect(await isShaded()).toBe(true);
    expect(await paintedShare(page)).toBeGreaterThan(0.4);
    const names = (await textsOf(page, '#loop option')).slice(1);
    await page.select('#loop', String(names.findIndex((name) => name.startsWith('slow'))));
    await expect.poll(isShaded).toBe(false);
    expect(await paintedShare(page)).toBeLessThan(0.2);
  });

  test('the keyboard alone chooses a loop, zooms, and steps through its misses', async (context) => {
    const page = await open(context, rooms);
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.$(`${selector}:focus`)); presses++) {
        expect(presses).toBeLessThan(20);
        await page.keyboard.press('Tab');
      }
    };
    await tabTo('#loops a');
    await page.keyboard.press('Enter');
    await shown(page, '#loops [aria-current=true] a:focus').toEqual([`${ROOM}1`]);
    await tabTo('canvas');
    await page.keyboard.press('+');
    const zoomed = await rangeOf(page);
    expect(zoomed.width).toBeCloseTo(1, 1);
    await page.keyboard.press('ArrowRight');
    await range(page, 'from').toBeCloseTo(zoomed.from + 0.25, 1);
    await page.keyboard.press('n');
    await shown(page, '#verdict .lead').toEqual([
      expect.stringContaining('room-2 held the thread'),
    ]);
    await page.keyboard.press('p');
    await shown(page, '#verdict .lead').toEqual([
      expect.stringContaining('its own work took 44 ms'),
    ]);
    await page.keyboard.press('0');
    await range(page, 'width').toBeCloseTo(2, 1);
  });

  test('at 390 px all of it can be read, and names stay whole and stay text', async (context) => {
    const page = await open(context, rooms, { width: 390 });
    expect(await textsOf(page, '#loops a')).toEqual([`${ROOM}1`, `${ROOM}2`, MARKUP]);
    await page.$eval('canvas', (canvas) => canvas.scrollIntoView());
    const drawn = await watchCanvasText(page);
    await page.mouse.move(...(await colouredSpots(page))[0]);
    await expect.poll(drawn).toMatch(/room-\d, frame \d+, [\d.]+ ms late: .* 44 ms/);
    expect(await drawn()).not.toContain('(cut)');
    await page.click('#misses a');
    await shown(page, '#around td:first-child').toHaveLength(11);
    expect(await unreadable(page)).toEqual([]);
    expect(await page.$('img')).toBe(null);
  });

  test('each kind of culprit comes with what helps', async (context) => {
    const page = await open(context, rooms);
    const advice = (await textsOf(page, '#culprits .advice')).join();
    expect(advice).toMatch(/--profile to name the function/);
    expect(advice).toMatch(/Do less in/);
    await page.click('#next');
    await shown(page, '#verdict .advice').toEqual([expect.stringContaining('--profile')]);
  });

  test('a stall from before the kept frames is there, by its tick, and the page says what is not', async (context) => {
    const page = await open(context, early);
    expect((await textsOf(page, '#notes p')).join()).toMatch(/first \d+ are no longer kept/);
    await page.click('#misses a');
    await shown(page, '#verdict .lead').toEqual([
      expect.stringMatching(/^match, tick 603\d.* 200 ms/),
    ]);
    const around = await textsOf(page, '#around tbody tr');
    expect(around).toHaveLength(11);
    expect(around).toContainEqual(expect.stringMatching(/^tick 6030.*200\.00/));
  });

  test('two files of one name can be told apart, under the date and the command', async (context) => {
    const page = await open(context, profiled);
    const culprits = (await textsOf(page, '#culprits a')).filter((text) => text.startsWith('run'));
    expect([...new Set(culprits)].sort()).toEqual([
      'run (chat/index.js:1)',
      'run (physics/index.js:1)',
    ]);
    expect(await textsOf(page, '#culprits .place')).toContainEqual(
      expect.stringContaining(join(folder, 'chat')),
    );
    expect(await textsOf(page, '#command')).toEqual([expect.stringContaining('profiled.js')]);
    expect(await textsOf(page, '#date')).toEqual([
      expect.stringContaining(String(new Date().getFullYear())),
    ]);
  });

  test('the page leads with a stuck loop, by its name', async (context) => {
    const page = await open(context, hung);
    const [first] = await textsOf(page, '#lead p:first-child.stuck');
    expect(first).toContain(`${MARKUP} has been stuck in frame 3 for `);
    expect(await page.$('img')).toBe(null);
  });

  test('a healthy run raises no alarm, and gets no advice', async (context) => {
    const page = await open(context, healthy);
    expect(await textsOf(page, '#lead p')).toEqual([expect.stringMatching(/^The run was healthy/)]);
    await page.click('#next');
    await shown(page, '#verdict .lead').toEqual([expect.stringContaining('2.0 ms late')]);
    expect(await textsOf(page, '.stuck, .lost, .advice')).toEqual([]);
    expect(await textsOf(page, 'h2')).not.toContain('Why frames were late');
  });

  test('what cost ticks comes first, and dropped ticks are shown by loop', async (context) => {
    const page = await open(context, dropping);
    const lead = await textsOf(page, '#lead .lost');
    expect(lead[0]).toContain(`the work of ${MARKUP}`);
    const [, dropped] = lead.at(-1).match(/^Dropped ticks: (\d+) in </);
    expect(await textsOf(page, '#culprits a')).toEqual([
      `the work of ${MARKUP}`,
      'the work of nibbler',
    ]);
    expect(await textsOf(page, '#culprits tr + tr .advice')).toEqual([]);
    const [names, lost] = [
      await textsOf(page, '#loops a'),
      await textsOf(page, '[data-heading=Lost]'),
    ];
    expect(lost[names.indexOf(MARKUP)]).toContain(`${dropped} ticks`);
  });

  test('choosing a heavy room marks its heavy ticks, and shows the delay that they caused', async (context) => {
    const page = await open(context, heavy);
    await page.click('#loops a');
    await shown(page, '#culprits-scope').toEqual([
      expect.stringMatching(/0 of heavy, and 12 of other loops/),
    ]);
    expect(await textsOf(page, '#culprits td')).toEqual([
      'the work of heavy',
      '12',
      '120.0 ms',
      '20.0 ms',
    ]);
    expect(await textsOf(page, '#misses td:last-child')).toEqual(
      [5, 15, 25, 35, 45, 55].map(
        (tick) => `heavy held the thread for 30 ms in tick ${tick}, and delayed 2 frames`,
      ),
    );
    expect(await textsOf(page, '#legend > span')).toEqual([
      'Another loop (12)',
      'Heavy frames, at their work time (6)',
    ]);

    await page.$eval('canvas', (canvas) => canvas.scrollIntoView());
    const drawn = await watchCanvasText(page);
    const [spot] = await colouredSpots(page, 'pink');
    await page.mouse.move(...spot);
    await expect
      .poll(drawn)
      .toMatch(/heavy, tick \d*5: it took 30.0 ms, which made 2 of the frames late/);
    await page.mouse.click(...spot);
    await shown(page, '#verdict .lead').toEqual([
      expect.stringMatching(/^room-10, .* 20.0 ms late: heavy/),
    ]);
  });

  test('one stall of 100 loops is one line, and every loop can be chosen', async (context) => {
    const page = await open(context, crowd);
    expect(await textsOf(page, '#misses td:last-child')).toEqual([
      'hog held the thread for 44 ms in frame 3, and delayed 100 frames',
    ]);
    await page.select('#loop', '99');
    await shown(page, '#loops-pages output').toEqual(['96 to 100 of 100']);
    expect(await colouredSpots(page)).not.toContain(null);
  });

  test('a recording of nothing says that no loop ran, and the likely reasons', async (context) => {
    const page = await open(context, empty);
    expect(await textsOf(page, '#lead p')).toEqual([
      expect.stringMatching(/^No loop ran.*NODE_OPTIONS/),
    ]);
    expect(await textsOf(page, 'section:not([hidden])')).toEqual([]);
  });

  test("the benchmark's page has a conclusion and units, also at 390 px and by keyboard", async (context) => {
    const page = await open(context, benchmark, { width: 390 });
    expect(await textsOf(page, '.best[data-heading="CPU"]')).toEqual(['1.0%']);
    expect(await textsOf(page, '.best[data-heading="p50, µs"]')).toEqual(['1.0']);
    expect(await textsOf(page, '.lead')).toEqual([
      '“frame-pacer, async” had a median jitter of 2.0 µs for 3.0% of a core, against 500 µs for ' +
        '1.0% with “setInterval”, the most precise rival that also leaves the event loop free.',
    ]);
    expect(await textsOf(page, 'th')).toEqual(expect.arrayContaining(['Rate, fps', 'P99, µs']));
    expect(await textsOf(page, 'td:first-child')).toContain(MARKUP);
    expect(await unreadable(page)).toEqual([]);
    expect(await colouredSpots(page)).not.toContain(null);

    const tail = 'canvas[aria-label*="the tail"]';
    await page.$eval(tail, (canvas) => canvas.scrollIntoView());
    const { x, y, width } = await (await page.$(tail)).boundingBox();
    const drawn = await watchCanvasText(page);
    await page.mouse.move(x + width - 25, y + 50);
    await expect.poll(drawn).toMatch(/: P99 jitter \d+ µs/);
    await page.mouse.move(0, 0);

    await page.focus('input');
    for (const _ of Array(4)) {
      await page.keyboard.press(' ');
      await page.keyboard.press('Tab');
    }
    await expect.poll(() => colouredSpots(page)).toEqual([null, null, null]);
  });

  test('both pages follow a dark theme, charts included', async (context) => {
    for (const fixed of [rooms, benchmark]) {
      const page = await open(context, fixed);
      if (browser === 'Chromium') {
        expect(await contrast(page)).toBeLessThan(-120);
        await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
      }
      await expect.poll(() => contrast(page)).toBeGreaterThan(120);
      if (browser === 'Chromium') await page.emulateMediaFeatures([]);
    }
  });
});
