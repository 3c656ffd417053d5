// A host and two clients play in lockstep over loopback TCP. Only inputs travel. The host picks the
// tick rate; one client caps its rendering below that rate, and the other's link stalls.

import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { GameLoop, type Rate, resolveTickRate, sleep } from 'frame-pacer';

const TICKS = 90;
const PLAYERS = 3;
/** An input applies this many ticks after it is made, which gives it time to arrive. */
const INPUT_DELAY = 3;

type Turn = { tick: number; inputs: number[] };
type Input = { tick: number; input: number };

function send(socket: Socket, message: object): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

function receive<Message>(socket: Socket, handle: (message: Message) => void): void {
  socket.setNoDelay();
  createInterface({ input: socket }).on('line', (line) => handle(JSON.parse(line)));
}

/** One player's copy of the game. It ticks only when it has everybody's input for that tick. */
function createGame(name: string, fps: Rate, submit: (input: Input) => void) {
  const turns = new Map<number, number[]>();
  let state = 1;
  let haltedFrames = 0;
  let finish = (): void => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });

  const loop = new GameLoop({
    fps,
    isTickReady: (tick) => turns.has(tick),
    update(_stepMs, tick) {
      for (const input of turns.get(tick) ?? []) state = (state * 31 + input) % 1_000_003;
      turns.delete(tick);
      if (tick + INPUT_DELAY <= TICKS) submitFor(tick + INPUT_DELAY);
      if (tick === TICKS) loop.stop().then(finish);
    },
    render() {
      if (loop.logic.halted) haltedFrames += 1;
    },
  });
  const submitFor = (tick: number) => submit({ tick, input: Math.floor(Math.random() * 100) });

  async function play(tickRate: number): Promise<void> {
    loop.logic.tickRate = tickRate;
    for (let tick = 1; tick <= INPUT_DELAY; tick++) submitFor(tick);
    loop.start();
    await finished;
    const rates = `asked for ${fps} fps, ran at ${loop.limiter.effectiveFps}`;
    console.log(
      `${name}: state ${state} at tick ${loop.tick}; ${rates}; halted ${haltedFrames} frames`,
    );
  }
  return { turns, play };
}

/** Gathers every player's input for a tick, and sends the whole turn to all. */
async function host(clients: Socket[]): Promise<void> {
  const gathering = new Map<number, number[]>();
  function gather({ tick, input }: Input): void {
    const inputs = [...(gathering.get(tick) ?? []), input];
    gathering.set(tick, inputs);
    if (inputs.length < PLAYERS) return;
    gathering.delete(tick);
    game.turns.set(tick, inputs);
    for (const client of clients) send(client, { tick, inputs });
  }
  const game = createGame('host', 60, gather);
  const tickRate = resolveTickRate({ mode: 'multiplayer', requested: 60 });
  for (const client of clients) {
    receive(client, gather);
    send(client, { tickRate });
  }
  await game.play(tickRate);
}

function join(port: number, name: string, fps: Rate, stallAtTick?: number): void {
  const socket = connect(port, '127.0.0.1');
  const game = createGame(name, fps, (input) => {
    if (input.tick === stallAtTick) {
      socket.cork();
      sleep(400).then(() => socket.uncork());
    }
    send(socket, input);
  });
  receive<Turn | { tickRate: number }>(socket, (message) => {
    if ('tickRate' in message) game.play(message.tickRate).then(() => socket.end());
    else game.turns.set(message.tick, message.inputs);
  });
}

async function main(): Promise<void> {
  const clients: Socket[] = [];
  const server = createServer((client) => {
    if (clients.push(client) < PLAYERS - 1) return;
    server.close();
    host(clients);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  join(port, 'capped', 20);
  join(port, 'stalling', 60, 30);
}

main();
