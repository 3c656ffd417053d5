// Runs loops while another tab hides this one, and reports what they did in each phase.

import { backendInfo, FrameLimiter, GameLoop } from 'frame-pacer';
import { setInterval } from 'frame-pacer/timers';

const HIDDEN_MS = 3000;
const WATCHED_MS = 200;

const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const visibilityChange = () =>
  new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));

async function main() {
  let counts = {};
  const count = (name) => () => {
    counts[name] = (counts[name] ?? 0) + 1;
  };
  const loop = new GameLoop({ tickRate: 100, update: count('ticks'), render: count('frames') });
  const spinner = new FrameLimiter({ fps: 100, spinMs: Infinity });
  const uncapped = new FrameLimiter({ fps: Infinity });
  loop.start();
  spinner.start(() => {});
  setInterval(count('intervals'), 10);
  await delay(WATCHED_MS);

  const tab = open('about:blank');
  await visibilityChange();
  await delay(WATCHED_MS);
  spinner.resetStats();
  uncapped.start(count('uncapped'));
  await delay(HIDDEN_MS);
  const { frames, spinShare } = spinner.stats();
  const hidden = { waker: backendInfo().waker, frames, spinShare, uncapped: counts.uncapped };
  await Promise.all([spinner.stop(), uncapped.stop()]);

  tab.close();
  await visibilityChange();
  counts = {};
  const began = performance.now();
  while (!(counts.frames >= 20 && counts.intervals >= 20)) await delay(10);
  const due = (performance.now() - began) / 10;
  return { hidden, back: { waker: backendInfo().waker, due, ...counts } };
}

main()
  .catch((error) => ({ error: error.stack }))
  .then((report) => fetch(`/report/${encodeURIComponent(JSON.stringify(report))}`));
