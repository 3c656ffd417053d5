export const TICK_RATE = 60;

export type ToServer =
  { type: 'ping'; sentAt: number } | { type: 'input'; tick: number; move: number };

export type ToClient =
  | { type: 'pong'; sentAt: number; time: number }
  /** A tick ran with this input, which had arrived `earlyMs` before the tick was due. */
  | { type: 'moved'; tick: number; position: number; earlyMs: number }
  | { type: 'refused'; tick: number };

/** What a browser's WebSocket and that of the `ws` package have in common. */
export interface Connection {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'open' | 'close', listener: () => void): void;
}

export interface Controls {
  /** The player's input for this tick: -1, 0 or 1. */
  move(tick: number): number;
  onResult(message: Exclude<ToClient, { type: 'pong' }>): void;
  /** The server's time has changed at a stroke, so what was kept by tick no longer applies. */
  onJump?: (jump: { from: number; to: number }) => void;
}
