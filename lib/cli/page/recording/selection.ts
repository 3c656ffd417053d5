// What the reader has chosen. It lives only in the page's address, so Back and a reload keep it.

import { data, END, frameById, framesAround, isMiss, type Miss } from './data';

/**
 * `loop` and `culprit` are indexes into `data`, and `miss` is a frame's `id`. `from` and `to` are
 * the chart's range in seconds. An `order` of 1 lists the misses in order of time.
 */
export type Selection = {
  [Name in 'loop' | 'culprit' | 'miss' | 'from' | 'to' | 'order']?: number | undefined;
};

const FRAMES_ON_EACH_SIDE = 20;

/** Reads the address. It may be from an older recording, so what this one lacks is ignored. */
export function selection(): Selection {
  const fields = new URLSearchParams(location.hash.slice(1));
  const read = (name: string): number => Number.parseFloat(fields.get(name) ?? '');
  const [loop, culprit, miss, order] = [read('loop'), read('culprit'), read('miss'), read('order')];
  const [from, to] = [Math.max(0, read('from')), Math.min(END, read('to'))];
  return {
    ...(data.loops[loop] && { loop }),
    ...(data.culprits[culprit] && { culprit }),
    ...(isMiss(frameById[miss]) && { miss }),
    ...(from < to && { from, to }),
    ...(order === 1 && { order }),
  };
}

export function addressWith(change: Selection): string {
  const fields = Object.entries({ ...selection(), ...change }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${Number(value.toFixed(6))}`,
  );
  // An empty fragment would scroll to the top.
  return `#${fields.join('&') || 'all'}`;
}

export function select(change: Selection): void {
  location.hash = addressWith(change);
}

/** Choosing a loop or a culprit clears the chosen miss and its zoom, which may no longer apply. */
export function narrowedTo(change: Selection): Selection {
  const range = selection().miss === undefined ? {} : { from: undefined, to: undefined };
  return { ...change, ...range, miss: undefined };
}

export function zoomedTo(miss: Miss): Selection {
  const times = framesAround(miss, FRAMES_ON_EACH_SIDE).map(({ x }) => x);
  const from = Math.min(...times, miss.x - miss.latenessMs / 1000);
  const to = Math.max(...times);
  const margin = (to - from) / 40 || 0.001;
  return { miss: miss.id, from: Math.max(0, from - margin), to: to + margin };
}
