import { summarize } from '../../lib/core/summary';

export const p99 = (values: number[]): number => summarize(values)?.p99 ?? Number.NaN;
