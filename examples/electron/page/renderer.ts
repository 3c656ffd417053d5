// The page. It is sandboxed, so it has no Node and no addon. It tells the simulation the display's
// time, and draws the state that was made for each refresh. Only the sparks are its own.

import { FrameStats, GameLoop } from 'frame-pacer';
import type { Command, Readings, Snapshot } from '../protocol';
import { ageSparks, drawArena } from './arena';
import { watchControls } from './controls';
import { Display } from './display';
import { setText } from './dom';
import { graphIn } from './graph';
import { RecentMean } from './recent';

const display = new Display();
const graphs = { pacer: graphIn('#pacer'), interval: graphIn('#interval') };
const drawn = new FrameStats({ window: 60 });
/**
 * From an input's `timeStamp` to the end of the first draw that includes it. That leaves out the
 * compositor and the screen.
 */
const inputAgeMs = new RecentMean();
/** The share of draws whose state was made for that very refresh. */
const percentOnTime = new RecentMean();
let simulation: MessagePort | undefined;
/** What has come since the last animation frame. */
let snapshot: Snapshot | undefined;
let readings: Readings | undefined;
let onBattery = false;

const send = (command: Command): void => simulation?.postMessage(command);

function render(alpha: number): void {
  // The lock needs the animation frame's own timestamp, and not the loop's smoothed one.
  const time = Number(document.timeline.currentTime);
  display.onAnimationFrame(time);
  if (!snapshot) return;
  send({ type: 'display', hz: display.hz, time: display.timeAt(performance.now()) });

  drawArena(snapshot.world, snapshot.trail, alpha * loop.logic.stepMs);
  drawn.record(time);
  inputAgeMs.add(...snapshot.inputsAt.map((at) => performance.now() - at));
  percentOnTime.add(snapshot.refresh === display.refresh ? 100 : 0);
  if (readings) show(readings);
  snapshot = readings = undefined;
}

function show(latest: Readings): void {
  onBattery = latest.onBattery;
  graphs.pacer(latest.pacer);
  graphs.interval(latest.interval);
  setText('#lock', latest.locked ? `${display.hz} Hz` : '–');
  setText('#on-time', percentOnTime.format(0, '%'));
  setText('#input-age', inputAgeMs.format(1, ' ms'));
  setText('#drawn', `${drawn.stats().fps?.toFixed(0) ?? '–'} fps`);
  setText('#power', onBattery ? 'Battery: capped' : 'Mains: no cap');
}

function receive({ data }: MessageEvent<Snapshot | Readings>): void {
  if (document.hidden) return;
  if (data.type === 'readings') readings = data;
  // The inputs of a state that was never drawn first show in the one that replaces it.
  else snapshot = { ...data, inputsAt: [...(snapshot?.inputsAt ?? []), ...data.inputsAt] };
}

addEventListener('message', ({ source, ports: [port] }) => {
  if (source !== window || !port) return;
  simulation = port;
  port.onmessage = receive;
});
addEventListener('keydown', ({ code, repeat }) => {
  if (code === 'KeyB' && !repeat) send({ type: 'battery', on: !onBattery });
});
watchControls(send);
const loop = new GameLoop({ source: window, update: ageSparks, render }).start();
