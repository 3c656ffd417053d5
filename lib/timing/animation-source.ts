import { stateError, typeError } from '../base/errors';

/** What gives out animation frames: a window or a WebXR session, or else a video element. */
export type AnimationFrameSource<Detail = unknown> =
  | {
      requestAnimationFrame(callback: (time: number, detail: Detail) => void): number;
      cancelAnimationFrame?(request: number): void;
    }
  | {
      /** A window's callback gets no detail. */
      requestAnimationFrame(callback: (time: number) => void): number;
      cancelAnimationFrame?(request: number): void;
    }
  | {
      requestVideoFrameCallback(callback: (time: number, detail: Detail) => void): number;
      cancelVideoFrameCallback?(request: number): void;
    };

/** @internal Either kind of source, under one pair of names. */
export interface FrameRequests {
  request(callback: (time: number, detail?: unknown) => void): number;
  cancel: ((request: number) => void) | undefined;
}

const METHODS = [
  ['requestAnimationFrame', 'cancelAnimationFrame'],
  ['requestVideoFrameCallback', 'cancelVideoFrameCallback'],
] as const;

/** @internal */
export function requestsOf(source: AnimationFrameSource | undefined): FrameRequests {
  const object = Object(source === undefined ? globalThis : source);
  for (const [request, cancel] of METHODS) {
    if (typeof object[request] !== 'function') continue;
    return {
      request: (callback) => object[request](callback),
      cancel: typeof object[cancel] === 'function' ? (id) => object[cancel](id) : undefined,
    };
  }
  if (source === undefined) {
    throw stateError('There is no requestAnimationFrame here: outside a page, use FrameLimiter');
  }
  const expected = 'an object with requestAnimationFrame or requestVideoFrameCallback';
  throw typeError('source', expected, source);
}
