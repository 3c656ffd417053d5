// Paces until a file appears, which is a message that reaches a blocking loop too.

import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { backendInfo } from 'frame-pacer';
import { input, report } from '../probe';
import { pace } from '../styles';

let signals = 0;
let longestMs = 0;
let mostSkipped = 0;
let framesAfter = 0;

process.on('SIGUSR2', () => signals++);

pace(input.style, 4, ({ count, deltaMs, skipped }) => {
  if (count === 1) report({ waker: backendInfo().waker });
  longestMs = Math.max(longestMs, deltaMs);
  mostSkipped = Math.max(mostSkipped, skipped);
  return !existsSync(input.stopFile) || ++framesAfter < 10;
}).then(async () => {
  // Handlers could not run during a blocking loop. Two turns include one poll for signals.
  await nextTurn();
  await nextTurn();
  report({ signals, longestMs, mostSkipped, framesAfter });
});
