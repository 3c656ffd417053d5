import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from './conformance';
import { requireTool, root, run } from './shell';

/** The calls that WINEDEBUG=+relay logs. */
const TRACED = [
  'ntdll.NtSetTimerResolution',
  'winmm.timeBeginPeriod',
  'winmm.timeEndPeriod',
  'kernel32.SetProcessInformation',
];

const prefix = join(root, '.cache', 'wine');
// With Mono and Gecko off, Wine does not offer to download them. It logs only a failure to map
// memory, which would otherwise end a program in silence.
const env = {
  WINEPREFIX: prefix,
  WINEDEBUG: '-all,err+virtual',
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
};
const options = { env: { ...process.env, ...env }, stdio: 'ignore' } as const;

/** Sets up a Windows 10 in .cache/, once, and keeps its server running until this process exits. */
export function startWine(): void {
  requireTool('wine', 'apt-get install wine wine64');
  mkdirSync(prefix, { recursive: true });
  spawnSync('wineserver', ['--persistent'], options);
  // This reaches only the server of our own prefix.
  process.on('exit', () => spawnSync('wineserver', ['--kill'], options));
  run('wine', ['wineboot'], options);

  const done = join(prefix, '.installed');
  if (existsSync(done)) return;
  run('wine', ['winecfg', '-v', 'win10'], options);
  const key = 'HKCU\\Software\\Wine\\Debug';
  run('wine', ['reg', 'add', key, '/f', '/v', 'RelayInclude', '/d', TRACED.join(';')], options);
  writeFileSync(done, '');
}

export function inWine(program: string, extraEnv: Record<string, string> = {}): Runtime {
  return { command: ['wine', program], env: { ...env, ...extraEnv } };
}
