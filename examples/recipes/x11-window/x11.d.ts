// The package has no types. These cover what the recipe uses.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';

  type Callback<T> = (error: Error | null, value: T) => void;

  interface Client extends EventEmitter {
    AllocID(): number;
    CreateWindow(id: number, parent: number, ...rectangle: number[]): void;
    MapWindow(window: number): void;
    CreatePixmap(id: number, window: number, depth: number, width: number, height: number): void;
    FreePixmap(pixmap: number): void;
    CreateGC(id: number, window: number, values: { foreground: number }): void;
    PolyFillRectangle(pixmap: number, context: number, rectangles: number[]): void;
    require(name: 'present', callback: Callback<Present>): void;
    terminate(): void;
  }

  interface Present {
    EventMask: { CompleteNotify: number };
    SelectInput(id: number, window: number, mask: number): void;
    Pixmap(window: number, pixmap: number, options: { serial: number; targetMsc: number }): void;
  }

  interface Display {
    client: Client;
    screen: [{ root: number; root_depth: number }];
  }

  function createClient(options: { display?: string | undefined }, done: Callback<Display>): Client;
}
