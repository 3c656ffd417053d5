// Reads the journals, and makes the summary and the file. It runs as a worker, so that the command
// still hears signals however long that takes.

import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { show } from '../../checks/errors';
import type { Provenance } from '../../trace/formats/page-data';
import { formatOf } from '../../trace/save';
import { saveWhole } from '../../trace/whole-file';
import { followJournals } from './journal';
import { formatRecording } from './text';

export interface ReportJob extends Provenance {
  folder: string;
  maxFrames: number;
  output: { path: string; draft: string } | undefined;
}

/** No loop runs in this process, so a save need not be gentle. */
const SLICE_MS = 50;

const print = (text: string): void => parentPort?.postMessage(text);

function nothingRecorded({ output }: ReportJob): string {
  return [
    'frame-pacer: nothing to record: no FrameLimiter or GameLoop was seen to finish a frame.',
    'Either none ran, or its process did not get NODE_OPTIONS, as in a container,',
    'or ignores it, as a packaged Electron app does: there, call recordFrames().',
    ...(output ? [`Nothing was saved, so ${show(output.path)} is unchanged.`] : []),
  ].join(' ');
}

async function report(job: ReportJob): Promise<void> {
  const journals = followJournals(job.folder, job.maxFrames);
  const [endedAt] = await once(parentPort as MessagePort, 'message');
  const threads = journals.finish(endedAt);
  if (threads.length === 0) return print(nothingRecorded(job));
  print(`\n${formatRecording(threads)}`);
  if (!job.output) return;
  const { path, draft } = job.output;
  const pieces = formatOf('--out', path)(threads, job);
  await saveWhole(path, pieces, { draft, sliceMs: SLICE_MS }).catch((error) => {
    throw new Error(`cannot write to ${show(path)}: ${error.message}`);
  });
  print(`\nSaved ${path}`);
}

// The command gets a failure as the worker's error, whatever Node is told to do with rejections.
report(workerData).catch((error) =>
  process.nextTick(() => {
    throw error;
  }),
);
