// What real sources and networks do besides being noisy.

import {
  garbled,
  internet,
  POLLED_CARD,
  pings,
  polls,
  type Route,
  SERVER,
  SOUND_CARD,
  type Source,
  slipping,
  stalling,
  steady,
  TROUBLE_AT,
} from './sources';

const shuffled = (source: Source) =>
  garbled(source, (reading, noise) => ({
    ...reading,
    arrives: reading.arrives + noise.uniform() * 1000,
  }));

/** The wrong times are from 1 ms to 3 hours out, either way. */
const wild = (source: Source) =>
  garbled(source, (reading, noise) => {
    if (!noise.chance(0.02)) return reading;
    const wrongMs = 10 ** (7 * noise.uniform()) * (noise.chance(0.5) ? 1 : -1);
    return { ...reading, time: reading.time + wrongMs };
  });

const during = (at: number, ms: number) => at >= TROUBLE_AT && at < TROUBLE_AT + ms;

const silent = (source: Source) =>
  garbled(source, (reading) => (during(reading.at, 60_000) ? undefined : reading));

/** The follower's thread is busy for 2 s, and then reads all that has queued up. */
const backedUp = (source: Source) =>
  garbled(source, (reading) => {
    const at = TROUBLE_AT + 2000 + (reading.at - TROUBLE_AT) / 1000;
    return during(reading.at, 2000) ? { ...reading, at, arrives: at } : reading;
  });

const via = (route: Route): Source => ({ ...SERVER, read: pings(route) });
const rerouted = (ms: number) =>
  via((noise, at) => internet(noise, at) + (at < TROUBLE_AT ? 0 : ms));

const warming: Source = {
  ...SOUND_CARD,
  truth: (at) => SOUND_CARD.truth(at) + Math.max(0, at - TROUBLE_AT) * 50e-6,
};

/** Sources that keep their time, so a follower should hardly notice. */
export const UGLY_SOURCES: Record<string, Source> = {
  'Sound card, readings up to 1 s out of order': shuffled(SOUND_CARD),
  'Sound card, 2% wild readings': wild(SOUND_CARD),
  'Sound card, silent for 60 s': silent(SOUND_CARD),
  'Sound card, 2 s of callbacks at once': backedUp(SOUND_CARD),
  'Sound card, drift changes by 50 ppm': warming,
  'Sound card, 2% slow': { ...SOUND_CARD, truth: steady(-20_000) },
  'Polled card, 50 ppm fast': { ...POLLED_CARD, truth: steady(50) },
  'Polled card, steps of 10 ms, 50 ppm fast': { truth: steady(50), read: polls(10) },
  'Polled card, steps of 93 ms': { ...POLLED_CARD, read: polls(4096 / 44.1) },
  'Server, whole ms of Date.now()': garbled({ ...SERVER, truth: steady(200, 1.8e12) }, (ping) => ({
    ...ping,
    time: Math.floor(ping.time),
  })),
  'Server, readings up to 1 s out of order': shuffled(SERVER),
  'Server, 2% wild readings': wild(SERVER),
  'Server, silent for 60 s': silent(SERVER),
  'Server, 2 s of replies at once': backedUp(SERVER),
  'Server, route gets 30 ms longer each way': rerouted(30),
  'Server, route gets 15 ms shorter each way': rerouted(-15),
  'Server, congested for 10 s': via(
    (noise, at) => internet(noise, at) + (during(at, 10_000) ? noise.uniform() * 300 : 0),
  ),
  'Server, a ping every 2 s': { ...SERVER, read: pings(internet, 2000) },
  'Server, bell-shaped delays': via((noise) => noise.logNormal(30, 0.2)),
  'Server, on a local network': via((noise) => 0.2 + noise.exponential(0.1)),
};

/** Sources whose time breaks at `TROUBLE_AT`. */
export const SLIPS: Record<string, Source> = {
  'Sound card stands still for 100 ms': stalling(SOUND_CARD, 100),
  'Sound card gains 100 ms': slipping(SOUND_CARD, -100),
  'Polled card stands still for 100 ms': stalling(POLLED_CARD, 100),
  'Polled card gains 100 ms': slipping(POLLED_CARD, -100),
  'Server loses 100 ms': slipping(SERVER, 100),
  'Server gains 100 ms': slipping(SERVER, -100),
  'Sound card stands still for 3 ms': stalling(SOUND_CARD, 3),
  'Sound card stands still for 2 s': stalling(SOUND_CARD, 2000),
  'Server loses 15 ms': slipping(SERVER, 15),
  'Server loses an hour': slipping(SERVER, 3_600_000),
};
