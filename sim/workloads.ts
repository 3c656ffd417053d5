import type { Noise } from './noise';

/** How long the work of frame `n` takes, at 60 fps. */
export type Workload = (noise: Noise, n: number) => number;

/** `maxLeadMs` is the target for the mean lead at a `missRate` of 0.01. */
export const WORKLOADS: { name: string; maxLeadMs: number; workMs: Workload }[] = [
  {
    name: '3 ms, σ 0.15',
    maxLeadMs: 4.73,
    workMs: (noise) => noise.logNormal(3, 0.15),
  },
  {
    name: '3 ms, σ 0.1; 0.4% take 9 ms more',
    maxLeadMs: 4.4,
    workMs: (noise) => noise.logNormal(3, 0.1) + (noise.chance(0.004) ? 9 : 0),
  },
  {
    name: '2 and 8 ms in turn, 20 s each, σ 0.1',
    maxLeadMs: 7.37,
    workMs: (noise, n) => noise.logNormal(n % 2400 < 1200 ? 2 : 8, 0.1),
  },
];
