import { append } from '../common';

/** The marks on the chart. Each has a shape too, for readers who cannot tell the colours apart. */
export const KINDS = {
  work: { name: 'Own work', colour: 'red', shape: 'circle', glyph: '●' },
  loop: { name: 'Another loop', colour: 'amber', shape: 'rect', glyph: '■' },
  gc: { name: 'Garbage collection', colour: 'green', shape: 'triangle', glyph: '▲' },
  code: { name: 'Other code', colour: 'violet', shape: 'rectRot', glyph: '◆' },
  os: { name: 'The OS', colour: 'blue', shape: 'crossRot', glyph: '✕' },
  heavy: { name: 'Heavy frames, at their work time', colour: 'pink', shape: 'star', glyph: '✳' },
} as const;

export type Kind = keyof typeof KINDS;

export function prependMark(parent: HTMLElement, kind: Kind): void {
  const mark = append(parent, 'span', '', 'mark');
  mark.dataset.glyph = KINDS[kind].glyph;
  mark.style.color = `var(--${KINDS[kind].colour})`;
  mark.title = KINDS[kind].name;
  parent.prepend(mark);
}
