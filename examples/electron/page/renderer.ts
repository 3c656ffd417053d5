// The page. It is sandboxed, so it has no Node and no addon: only frame-pacer/timing.

import { limitAnimationFrames } from 'frame-pacer/timing';
import { BATTERY_FPS, type Command, type Readings, type Snapshot, TICK_RATE } from '../protocol';
import { drawArena } from './arena';
import { element, setText } from './dom';
import { graphIn } from './graph';
import { Timeline } from './timeline';

/** Drawing runs one snapshot and this much behind, so that there is a later one to blend with. */
const SLACK_MS = 8;
const TRAIL_AGES_MS = Array.from({ length: 24 }, (_, index) => 6 * (index + 1));
const DIRECTIONS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

const timeline = new Timeline();
const graphs = { pacer: graphIn('#pacer'), interval: graphIn('#interval') };
let simulation: MessagePort | undefined;
let onBattery = false;

const frames = limitAnimationFrames({ fps: TICK_RATE, statsWindow: 60 }, (frame) => {
  const time = frame.time - 1000 / (onBattery ? BATTERY_FPS : TICK_RATE) - SLACK_MS;
  const world = timeline.worldAt(time);
  const trail = TRAIL_AGES_MS.flatMap((ageMs) => timeline.worldAt(time - ageMs)?.ball ?? []);
  if (world) drawArena(world, trail, time);
});

function receive({ data }: MessageEvent<Snapshot | Readings>): void {
  if (data.type === 'snapshot') {
    timeline.add(data);
    if (data.onBattery !== onBattery) frames.setCap('battery', data.onBattery ? BATTERY_FPS : null);
    onBattery = data.onBattery;
  } else if (!document.hidden) {
    graphs.pacer(data.pacer);
    graphs.interval(data.interval);
    setText('#drawn', `${frames.stats().fps?.toFixed(0) ?? '–'} fps`);
    setText('#power', onBattery ? `Battery: capped at ${BATTERY_FPS} fps` : 'Mains: no cap');
  }
}

addEventListener('message', ({ source, ports: [port] }) => {
  if (source !== window || !port) return;
  simulation = port;
  port.onmessage = receive;
});

const send = (command: Command): void => simulation?.postMessage(command);
const held = new Set<string>();

function onKey({ type, code, repeat }: KeyboardEvent): void {
  if (repeat) return;
  if (code in DIRECTIONS) {
    if (type === 'keydown') held.add(code);
    else held.delete(code);
    const direction = [...held].reduce((sum, key) => sum + (DIRECTIONS[key] ?? 0), 0);
    send({ type: 'steer', direction });
  } else if (type === 'keydown') {
    if (code === 'Space') send({ type: 'serve' });
    if (code === 'KeyB') send({ type: 'battery', on: !onBattery });
  }
}

addEventListener('keydown', onKey);
addEventListener('keyup', onKey);
element('#arena').addEventListener('pointermove', ({ offsetX }) =>
  send({ type: 'aim', x: offsetX }),
);
element('#arena').addEventListener('pointerdown', () => send({ type: 'serve' }));
