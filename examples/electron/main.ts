// The main process only wires things up, so that its windows and menus cannot delay a tick.

import { join } from 'node:path';
import { app, BrowserWindow, MessageChannelMain, powerMonitor, utilityProcess } from 'electron';
import type { Command } from './protocol';

app.whenReady().then(() => {
  const simulation = utilityProcess.fork(join(__dirname, 'simulation.js'), [], {
    serviceName: 'Simulation',
  });
  simulation.on('exit', () => app.quit());

  const setBattery = (on: boolean): void =>
    simulation.postMessage({ type: 'battery', on } satisfies Command);
  setBattery(powerMonitor.isOnBatteryPower());
  powerMonitor.on('on-battery', () => setBattery(true));
  powerMonitor.on('on-ac', () => setBattery(false));

  const window = new BrowserWindow({
    width: 1040,
    height: 600,
    useContentSize: true,
    resizable: false,
    backgroundColor: '#0b1020',
    webPreferences: { sandbox: true, preload: join(__dirname, 'preload.js'), spellcheck: false },
  });
  window.removeMenu();
  // Each load of the page gets its own line to the simulation, which bypasses this process.
  window.webContents.on('did-finish-load', () => {
    const { port1, port2 } = new MessageChannelMain();
    simulation.postMessage(null, [port1]);
    window.webContents.postMessage('simulation', null, [port2]);
  });
  window.loadFile('index.html');
});
