import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openTab } from '../support/browsers';
import { evaluate } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import { once, virtualRecording } from './support';

/** Records 200 ms of loops with these names. The first has one frame of 44 ms. */
async function saved(file, names) {
  const { recording, clock, start } = virtualRecording();
  for (const [index, name] of names.entries()) {
    start({ name, origin: index && 5 }, once(index ? 0 : 3, 44));
  }
  await clock.runFor(200);
  const path = join(scratchFolder(), file);
  await recording.save(path);
  return path;
}

test('the CSV has a row for each frame, and a name stays text', async () => {
  const path = await saved('ticks.CSV', ['=1+1', 'a,"b"']);
  const [head, ...rows] = readFileSync(path, 'utf8').trimEnd().split('\n');
  expect(head).toBe(
    'pid,thread,loop,name,count,slot,deadline_ms,time_ms,delta_ms,lateness_ms,lead_ms,work_ms,' +
      'skipped,miss,culprit,culprit_ms,culprit_detail,function,file,line,tick,ticks',
  );
  expect(rows).toHaveLength(34);
  expect(
    rows.filter((row) => !row.endsWith(',,,,,,,,,')).map((row) => row.replace(/^(\d+,){3}/, '')),
  ).toEqual([
    `"a,""b""",4,7,65.0000,74.0000,49.0000,39.0000,0.0000,0.0000,3,blocked,loop,44.0000,'=1+1,,,,,`,
    `'=1+1,4,7,70.0000,74.0000,44.0000,34.0000,0.0000,0.0000,3,overrun,work,44.0000,,,,,,`,
  ]);
});

test("Chromium's DevTools read the JSON, with a track for each loop", async (context) => {
  const trace = JSON.parse(readFileSync(await saved('ticks.json', ['hog', 'victim']), 'utf8'));
  expect(trace.framePacer.version).toBe(1);
  const page = await openTab(context, 'Chromium');
  await page.goto('devtools://devtools/bundled/trace_app.html');
  // As text, because the test runner would rewrite the import.
  const tracks = await page.evaluate(`(async () => {
    const { TraceModel, Handlers } = await import('./models/trace/trace.js');
    const model = TraceModel.Model.createWithAllHandlers();
    await model.parse(${JSON.stringify(trace.traceEvents)});
    return Handlers.Threads.threadsInTrace(model.parsedTrace().data)
      .filter(({ entries }) => entries.length > 0)
      .map(({ name, entries }) => [name, entries.map((entry) => entry.name).sort()]);
  })()`);
  const frames = [...Array(16).fill('frame'), 'late frame'];
  expect(Object.fromEntries(tracks)).toEqual({
    'hog (not real time)': [...frames, 'miss: work'],
    'victim (not real time)': [...frames, 'miss: loop'],
  });
});

test("the JSON has collections, and is on the time base of Node's own traces", async () => {
  const folder = scratchFolder();
  const [ours, nodes] = [join(folder, 'ours.json'), join(folder, 'node.json')];
  await evaluate(
    `const recording = require('frame-pacer/trace').recordFrames();
    const limiter = new pacer.FrameLimiter({ fps: 100 });
    const hold = () => pacer.sleepSync(2);
    await new Promise((done) => limiter.start(() => {
      hold(); gc(); require('node:fs').statfsSync('.'); hold();
      done(limiter.stop());
    }));
    await recording.stop();
    await recording.save(${JSON.stringify(ours)});
    return null;`,
    {
      flags: [
        '--expose-gc',
        '--trace-event-categories=node.fs.sync',
        `--trace-event-file-pattern=${nodes}`,
      ],
    },
  );
  const find = (path, pattern) =>
    JSON.parse(readFileSync(path, 'utf8')).traceEvents.findLast(({ name }) => pattern.test(name));
  const frame = find(ours, /frame$/);
  for (const { ts } of [find(ours, /^gc: major/), find(nodes, /statfs/)]) {
    expect(ts).toBeGreaterThan(frame.ts);
    expect(ts).toBeLessThan(frame.ts + frame.dur);
  }
});

test('save() takes a URL, refuses an unknown format, and can be tried again', async () => {
  const { recording } = virtualRecording();
  const folder = scratchFolder();
  await expect(recording.save(join(folder, 'ticks.txt'))).rejects.toThrow('.html, .json or .csv');
  await expect(recording.save(7)).rejects.toMatchObject({ code: 'ERR_INVALID_ARG_TYPE' });
  await expect(recording.save(join(folder, 'no/ticks.csv'))).rejects.toThrow('ENOENT');
  expect(existsSync(join(folder, 'ticks.txt'))).toBe(false);
  await recording.save(pathToFileURL(join(folder, 'a b.json')));
  expect(JSON.parse(readFileSync(join(folder, 'a b.json'), 'utf8')).framePacer.version).toBe(1);
});

test('a save lets the event loop turn, and holds the frames from before it began', async () => {
  const { recording, clock, start } = virtualRecording({ maxFrames: 5000 });
  start({});
  await clock.runFor(50_000);
  const path = join(scratchFolder(), 'ticks.csv');
  let done = false;
  const saving = recording.save(path).then(() => {
    done = true;
  });
  let turns = 0;
  // By default, one run would wait for most of the save's writes, and hide their turns.
  const turn = () => clock.runFor(10, { settle: false }).then(() => new Promise(setImmediate));
  for (; !done; turns++) await turn();
  await saving;
  expect(turns).toBeGreaterThan(10);
  const rows = readFileSync(path, 'utf8').trimEnd().split('\n').slice(1);
  expect(rows.map((row) => Number(row.split(',')[4]))).toEqual(
    Array.from({ length: 5000 }, (_, index) => index + 1),
  );
});
