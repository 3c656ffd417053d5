import { summarize } from '../../lib/stats/summary';

export const p99 = (values: number[]): number => summarize(values)?.p99 ?? Number.NaN;
