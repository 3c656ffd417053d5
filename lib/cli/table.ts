/** Lays out text in columns: the first aligned left, the rest right. */
export function formatTable(rows: string[][]): string {
  const width = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

export function microseconds(ms: number): string {
  return (ms * 1000).toFixed(ms < 0.1 ? 1 : 0);
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}
