// The utility process. It runs the game on the display's time, so that each state is made just
// before the page draws it. An empty setInterval loop runs beside it for comparison.

import { type Frame, GameLoop, now, SyncedClock, setThreadPriority } from 'frame-pacer';
import { Game, type World } from './game';
import { LoopMeter } from './meter';
import { type Command, type Readings, type Snapshot, USUAL_REFRESH_HZ } from './protocol';

/** How long before a refresh its state is made. This covers the ticks and the trip to the page. */
const AHEAD_MS = 4;
/** The display's time breaks when the page reloads or was hidden. Slewing over that takes too long. */
const JUMP_MS = 25;
const LOWEST_TICK_RATE = 120;
const BATTERY_FPS = 30;
const TRAIL_TICKS = 18;
const READING_EVERY_MS = 100;

// It helps both loops alike, since they share this thread. A refusal is no error.
setThreadPriority('high');

const game = new Game();
let trail: World['ball'][] = [];
let inputsAt: number[] = [];
let page: Electron.MessagePortMain | undefined;
let onBattery = false;
let nextReading = 0;
let display = followDisplay(USUAL_REFRESH_HZ);
let race = startRace(USUAL_REFRESH_HZ);

function followDisplay(hz: number) {
  // More than half a refresh ahead, a state could arrive in time for the refresh before its own.
  const clock = new SyncedClock({ aheadMs: Math.min(AHEAD_MS, 500 / hz), jumpMs: JUMP_MS });
  const loop = new GameLoop({
    clock,
    origin: 0,
    fps: hz,
    // Every refresh falls on a tick, so the page has nothing to blend.
    tickRate: hz * Math.ceil(LOWEST_TICK_RATE / hz),
    update,
    render,
  }).start();
  return { hz, clock, loop };
}

function update(stepMs: number): void {
  trail = [{ ...game.world.ball }, ...trail].slice(0, TRAIL_TICKS);
  game.step(stepMs);
}

function render(_alpha: number, frame: Frame): void {
  race.pacer.stamp();
  const refresh = Math.round((frame.deadline * display.hz) / 1000);
  send({ type: 'snapshot', refresh, world: game.world, trail, inputsAt });
  inputsAt = [];
  if (now() < nextReading) return;
  nextReading = now() + READING_EVERY_MS;
  const [pacer, interval] = [race.pacer.read(), race.interval.read()];
  send({ type: 'readings', pacer, interval, locked: display.clock.status().locked, onBattery });
}

function send(message: Snapshot | Readings): void {
  page?.postMessage(message);
}

function startRace(fps: number) {
  const interval = new LoopMeter(fps);
  const timer = setInterval(() => interval.stamp(), 1000 / fps);
  return { pacer: new LoopMeter(fps), interval, timer };
}

function observeDisplay(hz: number, time: number): void {
  if (hz !== display.hz) {
    display.loop.stop();
    display = followDisplay(hz);
    setBattery(onBattery);
  }
  display.clock.observe(time);
}

function setBattery(on: boolean): void {
  const { hz, loop } = display;
  onBattery = on;
  // A whole number of refreshes to a frame keeps the lock.
  loop.limiter.setCap('battery', on ? hz / Math.max(1, Math.round(hz / BATTERY_FPS)) : null);
  clearInterval(race.timer);
  race = startRace(loop.limiter.effectiveFps);
}

function obey(command: Command): void {
  if ('at' in command) inputsAt.push(command.at);
  if (command.type === 'display') observeDisplay(command.hz, command.time);
  else if (command.type === 'battery') setBattery(command.on);
  else if (command.type === 'aim') game.aim(command.x);
  else if (command.type === 'steer') game.steer(command.direction);
  else if (command.type === 'serve') game.serve();
}

process.parentPort.on('message', ({ data, ports: [port] }) => {
  if (!port) return obey(data);
  page?.close();
  page = port;
  // They are on the clock of the page that has gone.
  inputsAt = [];
  port.on('message', (event) => obey(event.data));
  port.start();
});
