// How `frame-pacer record` tells the processes under it about the recording.

import { rmSync } from 'node:fs';
import type { Provenance } from '../../trace/formats/html';

export interface Settings {
  /** Where each thread keeps its journal. */
  folder: string;
  profile: boolean;
}

export interface ReportJob extends Settings, Provenance {
  maxFrames: number;
  output: { path: string; draft: string } | undefined;
}

export const SETTINGS_VARIABLE = 'FRAME_PACER_RECORD';

/** Removes a recording's temporary files. */
export function cleanUp({ folder, output }: ReportJob): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  if (output) rmSync(output.draft, { force: true });
}

export function recordingEnvironment(settings: Settings, preload: string): NodeJS.ProcessEnv {
  // Inside the quotes of NODE_OPTIONS, a backslash escapes the next character.
  const option = `--require "${preload.replace(/["\\]/g, '\\$&')}"`;
  return {
    ...process.env,
    NODE_OPTIONS: [option, process.env.NODE_OPTIONS].filter(Boolean).join(' '),
    [SETTINGS_VARIABLE]: JSON.stringify(settings),
  };
}
