// What frames and handlers spend their time on. Each works until a time on `performance.now()`.

const survivors: object[] = new Array(4096);
let made = 0;

/** Computes and allocates as a game does. Some of the garbage lives long enough to be promoted. */
export function computeUntil(time: number): void {
  while (performance.now() < time) {
    let x = made;
    for (let step = 0; step < 100; step++) x = Math.sqrt(x + step);
    survivors[made++ % survivors.length] = { position: [x, x + 1, x + 2], born: made };
  }
}

const DOCUMENT = JSON.stringify({
  room: 'lobby',
  players: [1, 2, 3, 4].map((id) => ({ id, name: `player ${id}`, position: [id / 3, id / 7] })),
});

/** Parses JSON as a server does, which makes garbage that dies young. */
export function parseUntil(time: number): void {
  while (performance.now() < time) JSON.parse(DOCUMENT);
}
