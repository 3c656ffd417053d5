// The voice agent beside a hand-written one: on virtual time, and over `ws` on loopback.

import { PassThrough, type Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { type Clock, sleep, sleepSync, systemClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import {
  BYTES_PER_MS,
  connectOnLoopback,
  LEAD_MS,
  speak,
} from '../../examples/recipes/voice-agent';
import { Noise } from '../timing/noise';
import type { Comparison, Section } from './comparison';
import { p99 } from './lateness';
import { speakByHand, type Timers } from './voice-agent-by-hand';

const STALLS_MS = [0, 35];
const SIMULATED_ROUNDS = 100;
const REAL_ROUNDS = 20;
/** Where stalls set both P99s, the two differ only by how a timer rounds. */
const TIE_MS = 1;

interface World {
  clock: Clock;
  timers: Timers;
  send(data: Buffer | string): void;
  stall(ms: number): void;
  /** Lets time pass until the round is over. */
  run(): Promise<void>;
}

type Speaker = (
  speech: Readable,
  socket: Pick<World, 'send'>,
  signal: AbortSignal,
  world: World,
) => Promise<number>;

const SPEAKERS: Record<string, Speaker> = {
  'The recipe': (speech, socket, signal, { clock }) => speak(speech, socket, { signal, clock }),
  'By hand': (speech, socket, signal, { timers }) => speakByHand(speech, socket, signal, timers),
};

class Score {
  underruns = 0;
  playedErrorMs = 0;
  readonly latenessMs: number[] = [];
}

/** Two sentences of 400 ms with a silence between them, and a barge-in during the second. */
async function round(speaker: Speaker, world: World, stallMs: number, seed: number, score: Score) {
  const { clock } = world;
  const noise = new Noise(seed);
  const speech = new PassThrough();
  const bargeIn = new AbortController();
  const start = clock.now();
  const at = (ms: number, act: () => void) =>
    clock.schedule(start + ms, () => void (bargeIn.signal.aborted || act()));

  let spokenAt = 0;
  let endsAt = -Infinity;
  let sentMs = 0;
  const send = (data: Buffer | string): void => {
    const now = clock.now();
    world.send(data);
    if (typeof data === 'string') return;
    // The listener's buffer is empty before a sentence, through no fault of the sender's.
    if (spokenAt < endsAt && now > endsAt) score.underruns += 1;
    if (spokenAt < endsAt - LEAD_MS) score.latenessMs.push(Math.max(0, now - endsAt + LEAD_MS));
    endsAt = Math.max(endsAt, now) + data.length / BYTES_PER_MS;
    sentMs += data.length / BYTES_PER_MS;
  };

  for (const sentenceAt of [0, 550]) {
    const cut = Math.floor((0.4 + 0.5 * noise.uniform()) * 400 * BYTES_PER_MS);
    at(sentenceAt, () => {
      spokenAt = clock.now();
      speech.write(Buffer.alloc(cut));
    });
    at(sentenceAt + 50, () => speech.write(Buffer.alloc(400 * BYTES_PER_MS - cut)));
  }
  for (let ms = 20; stallMs > 0 && ms < 750; ms += 100) {
    at(ms + 40 * noise.uniform(), () => world.stall(stallMs));
  }
  let heardMs = 0;
  at(850 + 50 * noise.uniform(), () => {
    heardMs = sentMs - Math.max(0, endsAt - clock.now());
    bargeIn.abort();
  });
  const [playedMs] = await Promise.all([
    speaker(speech, { send }, bargeIn.signal, world),
    world.run(),
  ]);
  score.playedErrorMs = Math.max(score.playedErrorMs, Math.abs(playedMs - heardMs));
}

async function race(title: string, rounds: number, world: World): Promise<Section> {
  const table = [
    ['Sender', 'Stalls, ms', 'Underruns', 'P99 lateness, ms', 'Worst error in time played, ms'],
  ];
  const verdicts: Section['verdicts'] = [];
  for (const stallMs of STALLS_MS) {
    const entries = Object.entries(SPEAKERS).map(([name, speaker]) => ({
      name,
      speaker,
      score: new Score(),
    }));
    for (let seed = 0; seed < rounds; seed++) {
      for (const { speaker, score } of seed % 2 ? entries.toReversed() : entries) {
        await round(speaker, world, stallMs, seed, score);
      }
    }
    for (const { name, score } of entries) {
      const figures = [p99(score.latenessMs), score.playedErrorMs].map((ms) => ms.toFixed(2));
      table.push([name, String(stallMs), String(score.underruns), ...figures]);
    }
    const [ours, theirs] = entries.map(({ score }) => score) as [Score, Score];
    verdicts.push({
      met:
        ours.underruns <= theirs.underruns &&
        p99(ours.latenessMs) <= p99(theirs.latenessMs) + TIE_MS,
      text: `With stalls of ${stallMs} ms, the recipe has no more underruns, and a P99 at most ${TIE_MS} ms higher`,
    });
  }
  return { title: `A voice agent, ${title}, in ${rounds} rounds of 0.9 s`, table, verdicts };
}

export const simulate: Comparison = async () => {
  const clock = new VirtualClock();
  const world: World = {
    clock,
    timers: {
      now: () => clock.now(),
      // Node drops the fraction of a delay, and waits 1 ms at least.
      setTimeout: (ms, signal) => sleep(Math.max(1, Math.trunc(ms)), { clock, signal }),
    },
    send() {},
    stall: (ms) => clock.advance(ms),
    run: () => clock.runFor(1000),
  };
  return [await race('simulated', SIMULATED_ROUNDS, world)];
};

export const compare: Comparison = async () => {
  const { socket, server } = await connectOnLoopback();
  const world: World = {
    clock: systemClock,
    timers: {
      now: () => performance.now(),
      setTimeout: (ms, signal) => setTimeout(ms, undefined, { signal }),
    },
    send: (data) => socket.send(data),
    stall: (ms) => sleepSync(ms),
    run: async () => {},
  };
  try {
    return [await race('on real time', REAL_ROUNDS, world)];
  } finally {
    socket.close();
    server.close();
  }
};
