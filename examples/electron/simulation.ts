// The utility process. It runs the game, and an empty setInterval loop for comparison.

import { GameLoop, setThreadPriority } from 'frame-pacer';
import { Game } from './game';
import { LoopMeter } from './meter';
import { BATTERY_FPS, type Command, type Readings, type Snapshot, TICK_RATE } from './protocol';

const READING_EVERY_MS = 100;

// It helps both loops alike, since they share this thread. A refusal is no error.
setThreadPriority('high');

const game = new Game();
let page: Electron.MessagePortMain | undefined;
let onBattery = false;
let nextReading = 0;
let race = startRace(TICK_RATE);

const loop = new GameLoop({
  tickRate: TICK_RATE,
  // On battery the process wakes less often and runs several ticks, so the game keeps its speed.
  maxTicksPerFrame: 8,
  update: (stepMs) => game.step(stepMs),
  render(alpha, frame) {
    race.pacer.stamp();
    const time = frame.deadline - (alpha * 1000) / TICK_RATE;
    send({ type: 'snapshot', time, world: game.world, onBattery });
    if (frame.deadline < nextReading) return;
    nextReading = frame.deadline + READING_EVERY_MS;
    send({ type: 'readings', pacer: race.pacer.read(), interval: race.interval.read() });
  },
}).start();

function send(message: Snapshot | Readings): void {
  page?.postMessage(message);
}

function startRace(fps: number) {
  const interval = new LoopMeter(fps);
  const timer = setInterval(() => interval.stamp(), 1000 / fps);
  return { pacer: new LoopMeter(fps), interval, timer };
}

function setBattery(on: boolean): void {
  onBattery = on;
  loop.limiter.setCap('battery', on ? BATTERY_FPS : null);
  clearInterval(race.timer);
  race = startRace(loop.limiter.effectiveFps);
}

function obey(command: Command): void {
  if (command.type === 'battery') setBattery(command.on);
  else if (command.type === 'aim') game.aim(command.x);
  else if (command.type === 'steer') game.steer(command.direction);
  else game.serve();
}

process.parentPort.on('message', ({ data, ports: [port] }) => {
  if (!port) return obey(data);
  page?.close();
  page = port;
  port.on('message', (event) => obey(event.data));
  port.start();
});
