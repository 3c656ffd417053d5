/** The first row is the head. Every column but the first holds figures, so is aligned right. */
export function markdownTable([head = [], ...rows]: string[][]): string {
  const rule = head.map((_, column) => (column === 0 ? '---' : '--:'));
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [line(head), `|${rule.join('|')}|`, ...rows.map(line)].join('\n');
}
