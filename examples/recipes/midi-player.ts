// Plays a MIDI file's notes, with speed, pause and seek.

import { readFileSync } from 'node:fs';
import { Midi } from '@tonejs/midi';
import { type Clock, MediaClock, pace } from 'frame-pacer';

const NOTE_OFF = 0x80;
const NOTE_ON = 0x90;
/** A note that is later than this, in real time, would be heard as a wrong one. */
const STALE_MS = 50;

type Message = [status: number, key: number, velocity: number];

/** The library has applied the file's changes of tempo to every time. */
function readEvents(file: Uint8Array): { ms: number; message: Message }[] {
  const { header, tracks } = new Midi(file);
  const at = (ticks: number, ...message: Message) => ({
    ms: header.ticksToSeconds(ticks) * 1000,
    message,
  });
  const events = tracks.flatMap(({ channel, notes }) =>
    notes.flatMap(({ ticks, durationTicks, midi, velocity }) => [
      at(ticks, NOTE_ON | channel, midi, Math.round(velocity * 127)),
      at(ticks + durationTicks, NOTE_OFF | channel, midi, 0),
    ]),
  );
  // The sort is stable, so a note ends before the same key is struck again.
  return events.sort((a, b) => a.ms - b.ms);
}

export class MidiPlayer {
  /** Set its `speed` to play faster or slower. Its `now()` is the position in the song. */
  readonly song: MediaClock;
  readonly #events: ReturnType<typeof readEvents>;
  readonly #send: (message: Message) => void;
  /** For each note that has begun, the message that ends it. */
  readonly #sounding = new Map<string, Message>();
  /** The index of the next event to send. */
  #next = 0;
  #playing: AsyncIterator<unknown> | undefined;

  constructor(file: Uint8Array, send: (message: Message) => void, clock?: Clock) {
    this.#events = readEvents(file);
    this.#send = send;
    this.song = new MediaClock({ clock, paused: true });
  }

  play(): void {
    this.song.resume();
    if (!this.#playing) this.#playRest();
  }

  pause(): void {
    this.song.pause();
    this.#interrupt();
  }

  /** `pace()` reads its items once and forwards, so a seek starts a new one. */
  seek(ms: number): void {
    this.song.seek(ms);
    this.#interrupt();
    this.#next = this.#events.findLastIndex((event) => event.ms < ms) + 1;
    if (!this.song.paused) this.#playRest();
  }

  async #playRest(): Promise<void> {
    const events = pace(this.#events.slice(this.#next), {
      timeOf: (event) => event.ms,
      origin: 0,
      clock: this.song,
    });
    this.#playing = events;
    for await (const { ms, message } of events) {
      if (this.#playing !== events) break;
      this.#next += 1;
      const [status, key] = message;
      const off: Message = [NOTE_OFF | (status & 0x0f), key, 0];
      if (status >= NOTE_ON) this.#sounding.set(`${off}`, off);
      else if (!this.#sounding.delete(`${off}`)) continue;
      // After a stall, the notes that were missed stay silent. Their ends still go out.
      const isStale = (this.song.now() - ms) / this.song.speed > STALE_MS;
      if (status < NOTE_ON || !isStale) this.#send(message);
    }
  }

  #interrupt(): void {
    this.#playing?.return?.();
    this.#playing = undefined;
    for (const off of this.#sounding.values()) this.#send(off);
    this.#sounding.clear();
  }
}

if (require.main === module) {
  const [path, speed = '1'] = process.argv.slice(2);
  if (!path) throw new Error('Usage: midi-player.ts FILE.mid [SPEED]');
  const player = new MidiPlayer(readFileSync(path), (message) => {
    console.log(`${player.song.now().toFixed(2)} ms: ${message.join(' ')}`);
  });
  player.song.speed = Number(speed);
  player.play();
}
