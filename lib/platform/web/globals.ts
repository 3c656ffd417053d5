// What is used of a page or a worker. It is taken as this file loads, so that a test runner's fake
// timers, installed later, leave the real clock alone.

interface Port {
  onmessage: (() => void) | null;
  postMessage(message: unknown): void;
}

export interface Battery {
  /** True on mains power, and on a machine with no battery. The browser keeps it up to date. */
  readonly charging: boolean;
}

interface WebScope {
  /** A worker has none. */
  document?: { readonly hidden: boolean };
  navigator?: { readonly userAgent: string; getBattery?(): Promise<Battery> };
  performance: { now(): number };
  setTimeout(callback: () => void, ms: number): number;
  clearTimeout(id: number | undefined): void;
  MessageChannel: new () => { port1: Port; port2: Port };
  WebAssembly: {
    Memory: new (limits: {
      initial: number;
      maximum: number;
      shared: true;
    }) => { buffer: SharedArrayBuffer };
  };
}

export const scope = globalThis as unknown as WebScope;
export const { setTimeout, clearTimeout } = scope;
export const now = scope.performance.now.bind(scope.performance);

export function isHidden(): boolean {
  return scope.document?.hidden === true;
}
