// The places in an Electron app where code can run, behind one interface.

import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { BrowserWindow, utilityProcess } from 'electron';
import { type ProbeCall, runProbe } from './run-probe';

export type Host = (...call: ProbeCall) => Promise<unknown>;
export type HostName = 'utility' | 'main' | 'renderer' | 'worker';

export async function openWindow(): Promise<{ window: BrowserWindow; host: Host }> {
  const window = new BrowserWindow({
    width: 200,
    height: 200,
    webPreferences: { nodeIntegration: true, contextIsolation: false, spellcheck: false },
  });
  await window.loadFile('page.html');
  const host: Host = (...call) =>
    window.webContents.executeJavaScript(`runProbe(${JSON.stringify(call)})`);
  return { window, host };
}

export async function openHost(name: HostName): Promise<Host> {
  if (name === 'main') return (...call) => runProbe(call);
  if (name === 'renderer') return (await openWindow()).host;
  const script = join(__dirname, 'child.js');
  const child = name === 'worker' ? new Worker(script) : utilityProcess.fork(script);
  return async (...call) => {
    child.postMessage(call);
    return (await once(child, 'message'))[0];
  };
}
