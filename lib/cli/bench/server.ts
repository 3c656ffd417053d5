// A working program's TCP server. It runs in the contender's process, on the thread of its loop.

import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { LOOPBACK, type Message, type Program, sharedNow } from './program';
import { parseUntil } from './work';

/** What the server did in the timed part of a round. */
export interface Served {
  /** When the timing began and ended, on the clock that the processes share. */
  from: number;
  to: number;
  /** From its sending to its handler, for each message that was sent between those times. */
  waitsMs: number[];
  slices: number;
}

export class Server {
  readonly #sockets: Socket[] = [];
  readonly #served: Served = { from: Infinity, to: Infinity, waitsMs: [], slices: 0 };
  #timing = false;
  #nextSlice: NodeJS.Immediate | undefined;

  /** Resolves once the feeder has made all its connections, and then accepts no others. */
  async open({ sockets, sliceMs }: Program, announce: (port: number) => void): Promise<void> {
    const listener = createServer().listen(0, LOOPBACK);
    await once(listener, 'listening');
    announce((listener.address() as AddressInfo).port);
    await new Promise<void>((resolve) => {
      listener.on('connection', (socket) => {
        this.#read(socket);
        if (this.#sockets.push(socket) === sockets) resolve();
      });
    });
    listener.close();
    if (sliceMs > 0) this.#slice(sliceMs);
  }

  startTiming(): void {
    this.#served.from = sharedNow();
    this.#timing = true;
  }

  stopTiming(): void {
    this.#served.to = sharedNow();
    this.#timing = false;
  }

  close(): Served {
    clearImmediate(this.#nextSlice);
    for (const socket of this.#sockets) socket.destroy();
    return this.#served;
  }

  #read(socket: Socket): void {
    let unfinished = '';
    socket.setEncoding('utf8').on('data', (text: string) => {
      const lines = (unfinished + text).split('\n');
      unfinished = lines.pop() as string;
      for (const line of lines) this.#handle(line);
    });
  }

  #handle(line: string): void {
    const now = sharedNow();
    const began = performance.now();
    const { sentAt, costMs } = JSON.parse(line) as Message;
    const { from, to, waitsMs } = this.#served;
    if (sentAt >= from && sentAt < to) waitsMs.push(now - sentAt);
    parseUntil(began + costMs);
  }

  #slice(ms: number): void {
    parseUntil(performance.now() + ms);
    if (this.#timing) this.#served.slices++;
    this.#nextSlice = setImmediate(() => this.#slice(ms));
  }
}
