// Simulated sources of time, and what a program gets to read of them.

import type { Noise } from '../noise';

export const RUN_MS = 120_000;
/** A source that has trouble has it at this time. */
export const TROUBLE_AT = 45_000;

/** `time` is the source's. The others are the follower's, which learns of it at `arrives`. */
export interface Reading {
  arrives: number;
  time: number;
  at: number;
  sentAt?: number;
}

/** The source's time at a time of the follower's. */
export type Truth = (at: number) => number;
export type Reader = (truth: Truth, noise: Noise) => Reading[];

export interface Source {
  truth: Truth;
  read: Reader;
}

export const steady =
  (ppm: number, start = 5000): Truth =>
  (at) =>
    start + at * (1 + ppm / 1e6);

function every(gapMs: number, noise: Noise, reading: (at: number) => Reading): Reading[] {
  const phase = noise.uniform() * Math.min(gapMs, 250);
  return Array.from({ length: RUN_MS / gapMs }, (_, n) => reading(phase + n * gapMs));
}

/** A callback every 10 ms, 0 to 2 ms late, and 1% of them up to 30 ms. */
export const callbacks: Reader = (truth, noise) =>
  every(10, noise, (due) => {
    const at = due + noise.uniform() * (noise.chance(0.01) ? 30 : 2);
    return { arrives: at, time: truth(due), at };
  });

/** A position that moves in steps, read at 60 Hz by a timer that is up to 0.1 ms late. */
export const polls =
  (stepMs = 512 / 48): Reader =>
  (truth, noise) =>
    every(1000 / 60, noise, (due) => {
      const at = due + noise.uniform() * 0.1;
      return { arrives: at, time: Math.floor(truth(at) / stepMs) * stepMs, at };
    });

/** How long a packet that leaves at `at` is on its way. */
export type Route = (noise: Noise, at: number) => number;

export const internet: Route = (noise) =>
  20 + noise.exponential(10) + (noise.chance(0.05) ? noise.uniform() * 200 : 0);

export const pings =
  (route = internet, gapMs = 250): Reader =>
  (truth, noise) =>
    every(gapMs, noise, (sentAt) => {
      const answered = sentAt + route(noise, sentAt);
      const at = answered + route(noise, answered);
      return { arrives: at, time: truth(answered), at, sentAt };
    });

export const SOUND_CARD: Source = { truth: steady(1000), read: callbacks };
export const POLLED_CARD: Source = { truth: steady(1000), read: polls() };
export const SERVER: Source = { truth: steady(200), read: pings() };

/** What SyncedClock is held to. The errors and the change of a frame's length are at P99. */
export const TARGETS = [
  { name: 'Sound card', source: SOUND_CARD, maxErrorMs: 0.25 },
  { name: 'Polled card', source: POLLED_CARD, maxErrorMs: 0.5 },
  { name: 'Server', source: SERVER, maxErrorMs: 2 },
];
export const MAX_INTERVAL_CHANGE_US = 20;
/** After a slip of 100 ms, until the error is under 1 ms. */
export const MAX_RECOVERY_MS = 8000;

/** The source loses `ms` at once, or gains them if they are negative. */
export function slipping({ truth, read }: Source, ms: number): Source {
  return { read, truth: (at) => truth(at) - (at >= TROUBLE_AT ? ms : 0) };
}

/** The source stands still for `ms`, as a sound card does that has nothing to play. */
export function stalling({ truth, read }: Source, ms: number): Source {
  return { read, truth: (at) => truth(at - Math.min(Math.max(at - TROUBLE_AT, 0), ms)) };
}

/** Changes each reading, or drops those for which `change` returns nothing. */
export function garbled(
  { truth, read }: Source,
  change: (reading: Reading, noise: Noise) => Reading | undefined,
): Source {
  return {
    truth,
    read: (source, noise) => read(source, noise).flatMap((reading) => change(reading, noise) ?? []),
  };
}
