// This is type-checked against the built declarations, and never run.

import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import * as nodeTimers from 'node:timers';
import { promisify } from 'node:util';
import { pace } from 'frame-pacer';
import { clearInterval, clearTimeout, setInterval, setTimeout } from 'frame-pacer/timers';

export async function timersFitNodesTypes(): Promise<string> {
  const timeout: NodeJS.Timeout = setTimeout((text: string) => text, 1, 'text');
  clearTimeout(timeout);
  clearInterval(nodeTimers.setInterval(() => {}));
  nodeTimers.clearInterval(setInterval(() => {}));
  // @ts-expect-error The extra argument does not fit the callback.
  setTimeout((text: string) => text, 1, 2);
  await new Promise<void>((resolve) => setTimeout(resolve, 1));
  return promisify(setTimeout)(1, 'text');
}

export async function itemsKeepTheirTypes(stream: ReadableStream<Uint8Array>): Promise<void> {
  for await (const note of pace([{ ms: 1 }], { timeOf: (item) => item.ms })) note.ms.toFixed();
  for await (const bytes of pace(stream, { durationOf: (item) => item.length })) bytes.fill(0);
  const durationOf = (): number => 20;
  await pipeline(Readable.from([]), (chunks) => pace(chunks, { durationOf }), process.stdout);
  // @ts-expect-error Only one of the two may be given.
  pace([1], { timeOf: durationOf, durationOf });
}
