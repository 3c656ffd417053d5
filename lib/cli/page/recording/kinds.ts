import { append } from '../common';
import { data } from './data';

/** Each has a shape too, for readers who cannot tell the colours apart. */
export const KINDS = {
  work: {
    name: 'Own work',
    colour: 'red',
    shape: 'circle',
    glyph: '●',
    helps: 'Do less in a frame, or lower the rate. An await in the callback is part of the frame.',
  },
  loop: {
    name: 'Another loop',
    colour: 'amber',
    shape: 'rect',
    glyph: '■',
    helps:
      "Do less in the heavy loop, move it to a worker, or spread the loops' phases with origin.",
  },
  gc: {
    name: 'Garbage collection',
    colour: 'green',
    shape: 'triangle',
    glyph: '▲',
    helps: 'Keep fewer long-lived objects, or give the loop a worker, which has a heap of its own.',
  },
  code: {
    name: 'Other code',
    colour: 'violet',
    shape: 'rectRot',
    glyph: '◆',
    helps: 'Cut the long task into slices, use its async form, or move it to a worker.',
  },
  os: {
    name: 'The OS',
    colour: 'blue',
    shape: 'crossRot',
    glyph: '✕',
    helps:
      "Try setThreadPriority('high'), less load or a larger CPU quota. frame-pacer doctor checks the machine.",
  },
} as const;

export type Kind = keyof typeof KINDS;

export function adviceFor({ kind, isProfiler }: { kind: Kind; isProfiler?: boolean }): string {
  if (isProfiler) return 'This is the cost of --profile, and goes away without it.';
  const unnamed = !data.profiled && kind !== 'gc' && kind !== 'os';
  return KINDS[kind].helps + (unnamed ? ' Record with --profile to name the function.' : '');
}

export function prependMark(parent: HTMLElement, kind: Kind): void {
  const mark = append(parent, 'span', '', 'mark');
  mark.dataset.glyph = KINDS[kind].glyph;
  mark.style.color = `var(--${KINDS[kind].colour})`;
  mark.title = KINDS[kind].name;
  parent.prepend(mark);
}
