// The scenarios that the tests ask for.

import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { BrowserWindow } from 'electron';
import { type HostName, openHost, openWindow } from '../../../../scripts/electron/harness/hosts';
import { play } from '../../../../scripts/electron/harness/play';
import { runProbe } from '../../../../scripts/electron/harness/run-probe';

/** What a process holds. Only Linux shows it. */
function holdings(pid: number) {
  if (process.platform !== 'linux') return undefined;
  const descriptors = readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return 'closed since it was listed';
    }
  });
  return {
    threads: readdirSync(`/proc/${pid}/task`).length,
    descriptors: descriptors.length,
    timers: descriptors.filter((target) => target.includes('timerfd')).length,
  };
}

function reload(window: BrowserWindow): Promise<unknown> {
  window.reload();
  return once(window.webContents, 'did-finish-load');
}

async function openSandbox(): Promise<BrowserWindow> {
  const window = new BrowserWindow({ webPreferences: { sandbox: true, spellcheck: false } });
  await window.loadFile('sandboxed.html');
  return window;
}

async function hideWindow(window: BrowserWindow): Promise<void> {
  window.hide();
  while (!(await window.webContents.executeJavaScript('document.hidden'))) await setTimeout(20);
}

play({
  /** Runs the probes in turn in each host, and leaves whatever they started running. */
  async probe(plan: Record<HostName, string[]>) {
    const report: Record<string, Record<string, unknown>> = {};
    for (const [name, probes] of Object.entries(plan)) {
      const host = await openHost(name as HostName);
      report[name] = {};
      for (const probe of probes) report[name][probe] = await host(probe);
    }
    // Lets a wait that was started last get under way.
    await setTimeout(100);
    return report;
  },

  async askFromMain(name: HostName) {
    const host = await openHost(name);
    // Each wait begins from one of Chromium's tasks, while libuv has nothing to do.
    const sleptMs = [];
    for (let round = 0; round < 2; round++) {
      await setTimeout(150);
      sleptMs.push(await host('timeSleep', 5));
    }
    await host('sharedNow');
    const here = () => runProbe(['sharedNow']);
    return { sleptMs, times: [await here(), await host('sharedNow'), await here()] };
  },

  async reloadInMidWait({ reloads, ballastMb }: { reloads: number; ballastMb: number }) {
    const { window, host } = await openWindow();
    const pids = new Set<unknown>();
    const reloadAndMeasure = async (times: number) => {
      for (let done = 0; done < times; done++) {
        await reload(window);
        pids.add(await host('beginWaiting', ballastMb));
      }
      const memory = await host('memory');
      return { memory, holdings: holdings(window.webContents.getOSProcessId()) };
    };
    const before = await reloadAndMeasure(5);
    const after = await reloadAndMeasure(reloads);
    return { before, after, processes: pids.size, pace: await host('pace') };
  },

  async reloadWithPriority() {
    const { window, host } = await openWindow();
    const before = await host('niceness');
    const granted = await host('raisePriority');
    const raised = await host('niceness');
    await reload(window);
    return { before, granted, raised, after: await host('niceness') };
  },

  async sandbox(ticks: number) {
    const window = await openSandbox();
    return window.webContents.executeJavaScript(`runLoop(${ticks})`);
  },

  async playAndHide() {
    const window = await openSandbox();
    const run = (code: string) => window.webContents.executeJavaScript(code);
    const shown = await run('countUneven(240)');
    await run('globalThis.watch = startGame(); 0');
    await hideWindow(window);
    return { shown, hidden: await run('watch(3000)') };
  },

  async hide(frames: number) {
    const { window, host } = await openWindow();
    const shown = await host('paceInPage', 60);
    await hideWindow(window);
    return { shown, hidden: await host('paceInPage', frames) };
  },
});
