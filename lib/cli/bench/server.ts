// A working program's TCP server. It runs in the contender's process, on the thread of its loop.

import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { LOOPBACK, type Message, type Program, sharedNow } from './program';
import { parseUntil } from './work';

/** What the server did in the timed part of a round. */
export interface Served {
  /** The round sets these when its timing begins and ends, on the clock that the processes share. */
  from: number;
  to: number;
  /** From its sending to its handler, for each message that was sent between those times. */
  waitsMs: number[];
  slices: number;
}

function handleMessages(socket: Socket, served: Served): void {
  let unfinished = '';
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop() as string;
    for (const line of lines) {
      const [now, began] = [sharedNow(), performance.now()];
      const { sentAt, costMs } = JSON.parse(line) as Message;
      if (sentAt >= served.from && sentAt < served.to) served.waitsMs.push(now - sentAt);
      parseUntil(began + costMs);
    }
  });
}

/** Resolves once the feeder has made all its connections, and then accepts no others. */
export async function serve(program: Program, announce: (port: number) => void) {
  const served: Served = { from: Infinity, to: Infinity, waitsMs: [], slices: 0 };
  const sockets: Socket[] = [];
  const listener = createServer((socket) => {
    handleMessages(socket, served);
    sockets.push(socket);
  });
  await once(listener.listen(0, LOOPBACK), 'listening');
  announce((listener.address() as AddressInfo).port);
  while (sockets.length < program.sockets) await once(listener, 'connection');
  listener.close();

  let nextSlice: NodeJS.Immediate | undefined;
  const slice = (): void => {
    parseUntil(performance.now() + program.sliceMs);
    if (served.from < Infinity && served.to === Infinity) served.slices++;
    nextSlice = setImmediate(slice);
  };
  if (program.sliceMs > 0) slice();
  const close = (): void => {
    clearImmediate(nextSlice);
    for (const socket of sockets) socket.destroy();
  };
  return { served, close };
}
