// A process that handles uncaught errors, and has one limiter after another fail.

import { FrameLimiter } from 'frame-pacer';
import { report } from '../probe';
import { pace } from '../styles';

const FAILURES = 100;
const failed = [];
const messages = new Set();
let caught = 0;

function fail() {
  throw new Error('planted');
}

function startFailingLimiter() {
  const callback = failed.length % 2 ? fail : async () => fail();
  failed.push(new FrameLimiter({ periodMs: 2, origin: 0 }).start(callback));
}

process.on('uncaughtException', ({ message }) => {
  messages.add(message);
  if (++caught < FAILURES) startFailingLimiter();
});

startFailingLimiter();
let framesAfter = 0;
pace('callback', 2, () => caught < FAILURES || ++framesAfter < 10).then(() => {
  const states = [...new Set(failed.map(({ state }) => state))];
  report({ caught, messages: [...messages], states, framesAfter });
});
