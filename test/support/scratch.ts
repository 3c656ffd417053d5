import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const folders = [];

// The folders last until the file ends, because a helper cannot tell which of several concurrent
// tests has called it.
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
}, 60_000);

/** An empty folder outside the checkout, which is deleted after the file's last test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-'));
  folders.push(folder);
  return folder;
}
