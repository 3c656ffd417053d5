import { readFileSync } from 'node:fs';

const COLUMNS = ['ProcessID', 'SwapChainAddress', 'MsBetweenPresents', 'MsUntilDisplayed'];

/**
 * Reads a CSV as PresentMon writes it, and returns the frames of each swap chain as
 * `{ presentedAt, shownAt }`. A frame that was never shown has a `shownAt` of NaN.
 */
export function readCapture(file) {
  const [header = '', ...rows] = new TextDecoder().decode(readFileSync(file)).split(/\r?\n/);
  const names = header.toLowerCase().split(',');
  const places = COLUMNS.map((column) => {
    if (names.includes(column.toLowerCase())) return names.indexOf(column.toLowerCase());
    throw new Error(`${file} is not as PresentMon writes it: its first line has no ${column}`);
  });

  const streams = new Map();
  for (const [index, row] of rows.entries()) {
    if (row === '') continue;
    const cells = row.split(',');
    const [process, chain, between, until] = places.map((place) => cells[place]);
    const numbers = [between, until].every((cell) => cell === 'NA' || Number.isFinite(+cell));
    if (cells.length !== names.length || !numbers) {
      throw new Error(`${file} is not as PresentMon writes it, on line ${index + 2}`);
    }
    const name = `${process} ${chain}`;
    if (!streams.has(name)) streams.set(name, []);
    const frames = streams.get(name);
    const presentedAt = (frames.at(-1)?.presentedAt ?? 0) + (+between || 0);
    frames.push({ presentedAt, shownAt: presentedAt + +until });
  }
  return streams;
}
