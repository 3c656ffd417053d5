// Runs the snippets of docs/electron.md as they are printed, each in the process that it is for.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appFolder } from '../../../scripts/electron/stage';
import { copy } from '../../../scripts/support/copy';
import { freshFolder } from '../../../scripts/support/shell';
import { snippet } from '../../manual/pages';
import { play } from './scenario';

const [startInMain, startInUtility] = snippet('docs/electron.md#electron').split(
  '// In simulation.js',
);
const page = snippet('docs/electron.md#locking-the-simulation-to-the-display');
const simulation = snippet('docs/electron.md#locking-the-simulation-to-the-display/2');
const battery = snippet('docs/electron.md#capping-the-rate-on-battery');
const times = snippet('docs/electron.md#converting-times-between-processes');
const [batteryInMain, batteryInUtility] = battery.split('// Utility process');

// Around each snippet is only what the manual leaves to the reader, and a report. A step that never
// comes true is named in `missed`.
const FILES = {
  'main.js': `
    const { once } = require('node:events');
    const { app, BrowserWindow, MessageChannelMain, powerMonitor, utilityProcess } = require('electron');
    const { FrameLimiter, now } = require('frame-pacer');
    app.whenReady().then(async () => {
      ${startInMain}
      const webPreferences = { sandbox: true, preload: __dirname + '/preload.js', spellcheck: false };
      const window = new BrowserWindow({ width: 200, height: 200, webPreferences });
      await window.loadFile('page.html');
      const { port1, port2 } = new MessageChannelMain();
      simulation.postMessage(null, [port1]);
      window.webContents.postMessage('port', null, [port2]);
      await once(simulation, 'message');
      ${batteryInMain}
      ${times}
      const missed = [];
      const until = async (step, holds) => {
        for (const end = now() + 15000; now() < end; ) {
          await new Promise((resolve) => setTimeout(resolve, 20));
          const drawn = await window.webContents.executeJavaScript('window.drawn');
          if (drawn && holds(drawn)) return;
        }
        missed.push(step);
      };
      await until('runs the first loop', ({ steps }) => steps > 0);
      await until('draws a locked game', ({ locked, ticks }) => locked && ticks > 0);
      powerMonitor.emit('on-battery');
      await until('caps the rate', ({ fps }) => fps === 30);
      powerMonitor.emit('on-ac');
      await until('lifts the cap', ({ fps }) => fps === 60);

      const before = now();
      simulation.postMessage(null);
      const there = fromShared((await once(simulation, 'message'))[0]);
      console.log(JSON.stringify({ missed, times: [before, there, now()] }));
      app.quit();
    }).catch((error) => {
      console.error(error);
      app.exit(70);
    });`,
  'simulation.js': `
    const { FrameLimiter, GameLoop, now, SyncedClock } = require('frame-pacer');
    let steps = 0;
    const game = { step: () => steps++ };
    ${startInUtility}
    process.parentPort.once('message', ({ ports: [port] }) => {
      const hz = 60;
      let ticks = 0;
      const game = {
        step: () => ticks++,
        get world() {
          return { steps, ticks, locked: clock.status().locked, fps: loop.limiter.effectiveFps };
        },
      };
      ${simulation}
      ${batteryInUtility}
      ${times}
      process.parentPort.on('message', ({ data }) => {
        if (data === null) process.parentPort.postMessage(toShared(now()));
      });
      process.parentPort.postMessage('ready');
    });`,
  'preload.js': `
    require('electron').ipcRenderer.on('port', ({ ports }) => window.postMessage(null, '*', ports));`,
  'page.html': `<!doctype html><script>
    addEventListener('message', ({ ports: [port] }) => {
      const hz = 60;
      const draw = (world) => (window.drawn = world);
      ${page}
    });
    </script>`,
  'package.json': '{ "name": "frame-pacer-manual", "main": "main.js" }',
};

test("the manual's snippets lock to the page, follow the battery and share times", async () => {
  const app = freshFolder('electron', 'manual');
  copy(join(appFolder('test'), 'node_modules'), join(app, 'node_modules'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(app, name), text);

  const report = await play('manual', null, { app, timeout: 80_000 });
  expect(report.missed).toEqual([]);
  const [before, there, after] = report.times;
  expect(there).toBeGreaterThan(before);
  expect(there).toBeLessThan(after);
});
