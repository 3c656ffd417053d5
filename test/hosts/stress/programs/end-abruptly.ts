// Ends a thread by process.exit() or an uncaught error, while limiters are at work.

import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { ENDLESS_MS, input, report } from '../probe';
import { ALL_STYLES, pace } from '../styles';

function end(ending) {
  report({ endedAt: Date.now() });
  if (ending === 'exit') process.exit(7);
  throw new Error('planted');
}

function run({ style, moment, ending }) {
  if (moment === 'mid-frame') {
    pace('callback', ENDLESS_MS);
    pace(style, 2, ({ count }) => count < 3 || end(ending));
  } else {
    if (ending) setTimeout(end, 20, ending);
    pace(style, moment === 'mid-wait' ? ENDLESS_MS : 0.1);
  }
}

async function endEachWorker(scenarios) {
  const endings = [];
  for (const scenario of scenarios) {
    const worker = new Worker(__filename, { workerData: scenario });
    let error = null;
    worker.on('error', ({ message }) => {
      error = message;
    });
    const code = await new Promise((resolve) => worker.on('exit', resolve));
    endings.push({ code, error });
  }
  report({ endings });
}

async function endBesideWorkers(ending) {
  const scenarios = ALL_STYLES.map((style) => ({ style, moment: 'mid-wait' }));
  scenarios.push({ style: 'callback', moment: 'between fast frames' });
  const workers = scenarios.map((scenario) => new Worker(__filename, { workerData: scenario }));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  setTimeout(end, 50, ending);
}

if (!isMainThread) {
  parentPort.postMessage('starting');
  run(workerData);
} else if (input.inWorkers) {
  endEachWorker(input.inWorkers);
} else if (input.besideWorkers) {
  endBesideWorkers(input.besideWorkers);
} else {
  run(input);
}
