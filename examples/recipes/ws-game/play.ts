// Joins the game from Node, and prints what becomes of each input: play.ts [URL] [TICKS] [PPM]

import { MediaClock } from 'frame-pacer';
import { WebSocket } from 'ws';
import { joinGame } from './client';
import type { Controls } from './protocol';

const [url = 'ws://127.0.0.1:8080', ticks = '300', ppm = '0'] = process.argv.slice(2);
/** This machine's clock, made to run `ppm` parts per million fast. */
const clock = new MediaClock({ speed: 1 + Number(ppm) / 1e6 });
let results = 0;

const controls: Controls = {
  move: () => 1,
  onResult(result) {
    console.log(JSON.stringify(result));
    if (++results >= Number(ticks)) game.leave();
  },
};
// An error is followed by a close, after which the client connects again.
const game = joinGame(() => new WebSocket(url).on('error', () => {}), controls, clock);
