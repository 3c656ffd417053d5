// Node runs this first in every process and worker under `frame-pacer record`. Most of them, such
// as npm itself, have no loop, so it loads the recorder only when one is made.

import { subscribe } from 'node:diagnostics_channel';
import { LOOP_CHANNEL } from '../../loops/frame-channel';
import { SETTINGS_VARIABLE } from './settings';

const settings = process.env[SETTINGS_VARIABLE];
let started = false;

// Unsubscribing during a message would, in Node 20, hide it from the next subscriber.
if (settings) {
  subscribe(LOOP_CHANNEL, () => {
    if (started) return;
    started = true;
    const { JournalWriter } = require('./journal-writer') as typeof import('./journal-writer');
    new JournalWriter(JSON.parse(settings));
  });
}
