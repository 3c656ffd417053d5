/**
 * The first row is the head. Every column but the first holds figures, so is aligned right. The
 * cells are padded, so that the table also reads in a terminal.
 */
export function markdownTable([head = [], ...rows]: string[][]): string {
  const widths = head.map((_, column) =>
    Math.max(3, ...[head, ...rows].map((row) => row[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string => {
    const padded = widths.map((width, column) =>
      column === 0 ? cells[0]?.padEnd(width) : cells[column]?.padStart(width),
    );
    return `| ${padded.join(' | ')} |`;
  };
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  return [head, rule, ...rows].map(line).join('\n');
}

export const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
