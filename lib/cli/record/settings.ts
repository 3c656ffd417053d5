// How `frame-pacer record` reaches every Node process and worker under the command.

export interface Settings {
  /** Where each thread keeps its journal. */
  folder: string;
  maxFrames: number;
  profile: boolean;
}

export const SETTINGS_VARIABLE = 'FRAME_PACER_RECORD';

export function recordingEnvironment(settings: Settings, preload: string): NodeJS.ProcessEnv {
  // Inside the quotes of NODE_OPTIONS, a backslash escapes the next character.
  const option = `--require "${preload.replace(/["\\]/g, '\\$&')}"`;
  return {
    ...process.env,
    NODE_OPTIONS: [option, process.env.NODE_OPTIONS].filter(Boolean).join(' '),
    [SETTINGS_VARIABLE]: JSON.stringify(settings),
  };
}
