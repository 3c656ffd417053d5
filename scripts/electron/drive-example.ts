import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import puppeteer, { type Page } from 'puppeteer-core';
import { findElectron } from './install';
import { electronArgs, NO_GPU } from './launch';
import { stageApp } from './stage';

export interface DrivenApp {
  /** Calls the function in the main process, with the `electron` module. */
  evaluate(inMain: (electron: never) => unknown): Promise<unknown>;
  close(): Promise<void>;
}

/** Puppeteer reaches only pages, so the staged main script is made to answer over an IPC channel. */
const ANSWER_IN_MAIN = `
process.on('message', (code) => process.send({ value: eval(code)(require('electron')) }));`;

async function devToolsAddress(stderr: Readable): Promise<string> {
  for await (const line of createInterface(stderr)) {
    const [, address] = /^DevTools listening on (\S+)/.exec(line) ?? [];
    if (address) return address;
  }
  throw new Error('Electron ended before it could be driven');
}

/** Starts the example game under Puppeteer's control. It needs a display. */
export async function driveExample(): Promise<{ app: DrivenApp; page: Page }> {
  const folder = stageApp('example');
  appendFileSync(join(folder, 'main.js'), ANSWER_IN_MAIN);
  const args = [...electronArgs(folder), NO_GPU, '--remote-debugging-port=0'];
  const electron = spawn(findElectron(), args, { stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  const exited = once(electron, 'exit');
  const app: DrivenApp = {
    async evaluate(inMain) {
      electron.send(String(inMain));
      const [{ value }] = await once(electron, 'message');
      return value;
    },
    async close() {
      electron.kill();
      await exited;
    },
  };
  try {
    const stderr = electron.stderr as Readable;
    const browserWSEndpoint = await devToolsAddress(stderr);
    // A pipe that nobody reads would fill, and block Electron.
    stderr.resume();
    const browser = await puppeteer.connect({ browserWSEndpoint, defaultViewport: null });
    const window = await browser.waitForTarget((target) => target.url().endsWith('index.html'));
    return { app, page: (await window.page()) as Page };
  } catch (error) {
    await app.close();
    throw error;
  }
}
