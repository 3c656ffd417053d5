// What a careful user writes without pace(): absolute times, a lead, and a restart after a silence.
// It shares the recipe's cutting, so that only the timing differs.

import { addAbortSignal, type Readable } from 'node:stream';
import { BYTES_PER_MS, cutIntoFrames, LEAD_MS } from '../../examples/recipes/voice-agent';

export interface Timers {
  now(): number;
  setTimeout(ms: number, signal: AbortSignal): Promise<void>;
}

export async function speakByHand(
  speech: Readable,
  socket: { send(data: Buffer | string): void },
  signal: AbortSignal,
  { now, setTimeout }: Timers,
): Promise<number> {
  let endsAt = -Infinity;
  let sentMs = 0;
  try {
    for await (const frame of cutIntoFrames(addAbortSignal(signal, speech))) {
      const waitMs = endsAt - LEAD_MS - now();
      if (waitMs > 0) await setTimeout(waitMs, signal);
      socket.send(frame);
      sentMs += frame.length / BYTES_PER_MS;
      endsAt = Math.max(endsAt, now()) + frame.length / BYTES_PER_MS;
    }
    await setTimeout(Math.max(0, endsAt - now()), signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    socket.send('clear');
  }
  return sentMs - Math.max(0, endsAt - now());
}
