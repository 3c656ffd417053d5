import { FrameLimiter } from '../../lib';
import { seeded } from '../../sim/random';
import { fakeSystem } from './fake-backend';

/** A scripted thread with other work: messages that arrive at random, each with a handler. */
export function workingProgram(script = {}, seed = 1) {
  const random = seeded(seed);
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + 0.03, ...script });
  const messages = { sent: 0, served: 0, waitedMs: 0 };
  const frames = [];

  /** Lets `ms` pass, with `perSecond` messages whose handlers take `handlerMs`, and sums it up. */
  async function run(ms, perSecond = 0, handlerMs = 0) {
    const began = os.time;
    const spunBefore = os.spunMs;
    frames.length = 0;
    os.sleeps = [];
    // In stretches, which keeps the list of pending messages short.
    for (let arrives = began, from = began; from < began + ms; from += 100) {
      const until = Math.min(from + 100, began + ms);
      while (perSecond > 0 && arrives < until) {
        arrives -= (Math.log(1 - random()) * 1000) / perSecond;
        if (arrives < began + ms) send(arrives, handlerMs);
      }
      await os.runFor(Math.max(0, until - os.time));
    }
    const holdsMs = os.sleeps.map(({ from, until }) => until - from);
    return {
      frames: [...frames],
      lateShare: frames.filter(({ latenessMs }) => latenessMs > 0.05).length / frames.length,
      holdsMs,
      heldShare: holdsMs.reduce((sum, each) => sum + each, 0) / (os.time - began),
      spinShare: (os.spunMs - spunBefore) / (os.time - began),
    };
  }

  function send(arrives, handlerMs) {
    messages.sent += 1;
    os.deliver(arrives, () => {
      messages.served += 1;
      messages.waitedMs += os.time - arrives;
      os.work(typeof handlerMs === 'function' ? handlerMs(random) : handlerMs);
    });
  }

  function loop(options, workMs = 0) {
    return new FrameLimiter({ clock, ...options }).start((frame) => {
      frames.push(frame);
      os.work(workMs);
    });
  }

  return { os, clock, messages, run, loop };
}
