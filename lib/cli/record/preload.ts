// Node runs this first in every process and worker under `frame-pacer record`. Most of them, such
// as npm itself, have no loop, so it loads the recorder only when one is made.

import { subscribe } from 'node:diagnostics_channel';
import { writeFileSync } from 'node:fs';
import { LOOP_CHANNEL } from '../../loops/frame-channel';
import { SETTINGS_VARIABLE } from './settings';

const settings = process.env[SETTINGS_VARIABLE];
let started = false;

if (settings) {
  // A worker that is terminated would look like one that hangs, so its parent notes when it ended.
  process.on('worker', (worker) => {
    const path = `${JSON.parse(settings).folder}/${process.pid}-${worker.threadId}.exited`;
    worker.once('exit', () => {
      try {
        writeFileSync(path, String(process.hrtime.bigint() / 1_000_000n));
      } catch {
        // The recording is over, and the program must not notice.
      }
    });
  });
  // Unsubscribing during a message would, in Node 20, hide it from the next subscriber.
  subscribe(LOOP_CHANNEL, () => {
    if (started) return;
    started = true;
    const { JournalWriter } = require('./journal-writer') as typeof import('./journal-writer');
    new JournalWriter(JSON.parse(settings));
  });
}
