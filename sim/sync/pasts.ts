// Sources that misbehave for a while, and are steady from `TROUBLE_AT` on.

import {
  garbled,
  POLLED_CARD,
  pings,
  SERVER,
  SOUND_CARD,
  type Source,
  slipping,
  TROUBLE_AT,
} from './sources';

/** It runs at `speed` for the last `ms` before `TROUBLE_AT`. */
function spell({ truth, read }: Source, speed: number, ms: number): Source {
  const spentMs = (at: number) => Math.min(Math.max(at - TROUBLE_AT + ms, 0), ms);
  return { read, truth: (at) => truth(at + (speed - 1) * spentMs(at)) };
}

const garbage = (source: Source) =>
  garbled(source, (reading, noise) =>
    reading.at < TROUBLE_AT ? { ...reading, time: noise.uniform() * 1e6 } : reading,
  );

const onePing = (outMs: number): Source => ({
  ...SOUND_CARD,
  read: (truth, noise) => [
    ...SOUND_CARD.read(truth, noise),
    { arrives: TROUBLE_AT, time: truth(TROUBLE_AT), at: TROUBLE_AT, sentAt: TROUBLE_AT - outMs },
  ],
});

const lopsided: Source = {
  ...SERVER,
  read: (truth, noise) =>
    pings()(truth, noise).map((ping) =>
      ping.at < TROUBLE_AT ? { ...ping, sentAt: (ping.sentAt as number) - 100 } : ping,
    ),
};

export const PASTS: Record<string, Source> = {
  'Sound card, half speed for 20 s': spell(SOUND_CARD, 0.5, 20_000),
  'Sound card, 3% fast for 20 s': spell(SOUND_CARD, 1.03, 20_000),
  'Sound card, 0.1% slower for 40 s': spell(SOUND_CARD, 0.999, 40_000),
  'Sound card, nothing but wild readings': garbage(SOUND_CARD),
  'Sound card, one ping of 3 s': onePing(3000),
  'Sound card, one ping of 100 ms': onePing(100),
  'Polled card, stopped for 10 s': spell(POLLED_CARD, 0, 10_000),
  'Server, half speed for 20 s': spell(SERVER, 0.5, 20_000),
  'Server, 1% fast for 20 s': spell(SERVER, 1.01, 20_000),
  'Server, stopped for 10 s': spell(SERVER, 0, 10_000),
  'Server, 100 ms slower on the way out': lopsided,
  'Server, restarted': slipping(SERVER, TROUBLE_AT),
};
