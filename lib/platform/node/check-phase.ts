import type { Backend } from '../backend-types';
import { waitsInLibuv } from './busy-time';
import { passiveImmediate, realImmediate } from './real-timers';

/**
 * An immediate runs in the `domain` of the code that queued it. A wake serves every wait and not
 * only that code's, so it exits that domain first.
 */
const domains = process as { domain?: { exit(): void } | null };

/** Calls from the event loop's check phase, which follows each batch of I/O handlers. */
export class CheckPhase {
  private isHopping = false;

  /**
   * See `Backend.afterBatch`. It is offered only on plain libuv. Electron wakes its loop for every
   * immediate, even an unreferenced one, and Bun and Deno have event loops of their own.
   */
  readonly afterBatch: Backend['afterBatch'] =
    waitsInLibuv && passiveImmediate ? this.watchWith(passiveImmediate) : undefined;

  /**
   * Returns a function that has `listener` called from the check phase, with at most one call
   * pending. The immediate stays referenced: the loop would sleep through one that is not.
   */
  hopTo(listener: () => void): () => void {
    const fire = (): void => {
      this.isHopping = false;
      domains.domain?.exit();
      listener();
    };
    return () => {
      if (this.isHopping) return;
      this.isHopping = true;
      realImmediate(fire);
    };
  }

  private watchWith(enqueue: (callback: () => void) => () => void): Backend['afterBatch'] {
    return (listener) => {
      const check = (): void => {
        domains.domain?.exit();
        // Our own wake is about to be served, so this batch does not count.
        if (this.isHopping) cancel = enqueue(check);
        else listener();
      };
      let cancel = enqueue(check);
      return () => cancel();
    };
  }
}
