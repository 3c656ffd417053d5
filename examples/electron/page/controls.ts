import type { Command, Input } from '../protocol';
import { element } from './dom';

const DIRECTIONS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
/** A player who does nothing still has an input age: an empty input goes after about this long. */
const IDLE_MS = 100;

/** Sends each input with the time at which it happened. */
export function watchControls(send: (command: Command) => void): void {
  const held = new Set<string>();
  let idleTimer: ReturnType<typeof setTimeout> | undefined;

  function sendInput(input: Input, at = performance.now()): void {
    send({ ...input, at });
    clearTimeout(idleTimer);
    // A random delay meets every part of a refresh, as a hand does.
    idleTimer = setTimeout(() => sendInput({ type: 'idle' }), IDLE_MS * (0.5 + Math.random()));
  }

  function onKey({ type, code, repeat, timeStamp }: KeyboardEvent): void {
    if (repeat) return;
    if (code in DIRECTIONS) {
      if (type === 'keydown') held.add(code);
      else held.delete(code);
      const direction = [...held].reduce((sum, key) => sum + (DIRECTIONS[key] ?? 0), 0);
      sendInput({ type: 'steer', direction }, timeStamp);
    } else if (type === 'keydown' && code === 'Space') {
      sendInput({ type: 'serve' }, timeStamp);
    }
  }

  addEventListener('keydown', onKey);
  addEventListener('keyup', onKey);
  const arena = element('#arena');
  arena.addEventListener('pointerdown', ({ timeStamp }) => sendInput({ type: 'serve' }, timeStamp));
  // Chromium holds a pointermove back until the next animation frame, which is too late for the
  // state that that frame draws. This event comes at once.
  arena.addEventListener('pointerrawupdate', (event) =>
    sendInput({ type: 'aim', x: (event as PointerEvent).offsetX }, event.timeStamp),
  );
  sendInput({ type: 'idle' });
}
