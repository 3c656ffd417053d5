// The game recipe's server, and a network to it, on virtual time.

import { MediaClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import type { Connection } from '../../../examples/recipes/ws-game/protocol';
import { hostGame } from '../../../examples/recipes/ws-game/server';
import { Noise } from '../../../sim/noise';

/** A message takes 20 ms, and an exponential 5 ms more. As in TCP, nothing overtakes. */
export class GameWorld {
  readonly clock = new VirtualClock();
  /** The server has been up for an hour. */
  serverClock = new MediaClock({ clock: this.clock, time: 3_600_000 });
  game = hostGame(this.serverClock);
  readonly #seed: number;
  #links = 0;
  #stalledUntil = 0;
  #close = () => {};

  constructor(seed: number) {
    this.#seed = seed;
  }

  readonly connect = (): Connection => {
    const [near, far] = [new EventTarget(), new EventTarget()];
    const close = () => {
      this.#close = () => {};
      for (const end of [near, far]) end.dispatchEvent(new Event('close'));
    };
    const join = (end: EventTarget, other: EventTarget) =>
      Object.assign(end, { close, send: this.#link(other, close) }) as unknown as Connection;
    this.#close = close;
    this.game.admit(join(far, near));
    // Opening takes a round trip for TCP, and one for the upgrade.
    this.clock.schedule(this.clock.now() + 100, () => near.dispatchEvent(new Event('open')));
    return join(near, far);
  };

  stall(ms: number): void {
    this.#stalledUntil = this.clock.now() + ms;
  }

  restart(): void {
    this.#close();
    this.game.loop.stop();
    this.serverClock = new MediaClock({ clock: this.clock });
    this.game = hostGame(this.serverClock);
  }

  /** It delivers for as long as `close` is that of the present connection. */
  #link(to: EventTarget, close: () => void): (data: string) => void {
    const noise = new Noise(1000 * this.#seed + this.#links++);
    let last = 0;
    return (data) => {
      const leaves = Math.max(this.clock.now(), this.#stalledUntil);
      last = Math.max(last + 0.001, leaves + 20 + noise.exponential(5));
      this.clock.schedule(last, () => {
        if (this.#close === close) to.dispatchEvent(new MessageEvent('message', { data }));
      });
    };
  }
}
