// Starts the machine's own Chromium or Firefox, headless, behind one interface. The driver is
// Puppeteer, because it needs no special build of Firefox: it speaks WebDriver BiDi to a stock one.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer, { type Browser } from 'puppeteer-core';

export type BrowserName = 'Chromium' | 'Firefox';
export const BROWSERS: BrowserName[] = ['Chromium', 'Firefox'];

const PROGRAMS = {
  Chromium: { variable: 'CHROMIUM_PATH', names: ['chromium', 'chromium-browser', 'google-chrome'] },
  Firefox: { variable: 'FIREFOX_PATH', names: ['firefox-esr', 'firefox'] },
};

/** With no DNS and none of these services, it reaches only files and addresses like 127.0.0.1. */
const FIREFOX_OFFLINE = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'dom.push.connection.enabled': false,
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'media.gmp-manager.updateEnabled': false,
};

export const CHROMIUM_FLAGS = [
  // The sandbox cannot start as root, which CI is. Only the project's own pages are loaded.
  '--no-sandbox',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];

export function findBrowser(name: BrowserName): string | undefined {
  const { variable, names } = PROGRAMS[name];
  const folders = (process.env.PATH ?? '').split(delimiter);
  const paths = names.flatMap((program) => folders.map((folder) => join(folder, program)));
  return process.env[variable] ?? paths.find(existsSync);
}

export function howToGet(name: BrowserName): string {
  const { variable, names } = PROGRAMS[name];
  return `${name} (apt-get install ${names[0]}, or set ${variable})`;
}

export async function launchBrowser(name: BrowserName, { dark = false } = {}): Promise<Browser> {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`Missing tool: ${howToGet(name)}`);
  if (name === 'Firefox') {
    const theme = { 'layout.css.prefers-color-scheme.content-override': dark ? 0 : 1 };
    const extraPrefsFirefox = { ...FIREFOX_OFFLINE, ...theme };
    return puppeteer.launch({ browser: 'firefox', executablePath, extraPrefsFirefox });
  }
  const args = [...CHROMIUM_FLAGS, `--blink-settings=preferredColorScheme=${dark ? 0 : 1}`];
  return puppeteer.launch({ executablePath, args });
}
