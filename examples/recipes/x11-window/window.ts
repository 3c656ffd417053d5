/// <reference path="./x11.d.ts" />
// A window on X11's Present extension, which shows a frame at a chosen vblank and reports back.

import { promisify } from 'node:util';
import { now } from 'frame-pacer';
import { createClient } from 'x11';

const [WIDTH, HEIGHT] = [640, 120];

export interface Shown {
  id: number;
  /** On the timeline of `now()`. */
  at: number;
  /** The server's count of vblanks. */
  vblank: number;
}

export interface PresentWindow {
  /** Draws the world at `worldMs`, to be shown at that vblank or the first one after it. */
  present(id: number, worldMs: number, vblank: number): void;
  onShown: (shown: Shown) => void;
}

/** `name` is an X display, such as `':1'`. The default is `$DISPLAY`. */
export async function openWindow(name?: string): Promise<PresentWindow & Disposable> {
  const { client: X, screen } = await promisify(createClient)({ display: name });
  const Present = await promisify(X.require.bind(X))('present');
  const [xid, pixmap, back, front] = [X.AllocID(), X.AllocID(), X.AllocID(), X.AllocID()];
  X.CreateWindow(xid, screen[0].root, 0, 0, WIDTH, HEIGHT);
  X.CreateGC(back, xid, { foreground: 0x101820 });
  X.CreateGC(front, xid, { foreground: 0xffb000 });
  X.MapWindow(xid);
  Present.SelectInput(X.AllocID(), xid, Present.EventMask.CompleteNotify);

  // The server's times are on hrtime's clock. The highest sample was interrupted least.
  // A single one could include the loading of the addon, and every frame would start that late.
  const samples = Array.from({ length: 16 }, () => Number(process.hrtime.bigint()) / 1e6 - now());
  const offsetMs = Math.max(...samples);
  X.on('event', ({ name, serial, ust, msc }) => {
    if (name !== 'PresentCompleteNotify') return;
    window.onShown({ id: serial, at: ust / 1000 - offsetMs, vblank: msc });
  });

  const window: PresentWindow & Disposable = {
    present(id, worldMs, vblank) {
      X.CreatePixmap(pixmap, xid, screen[0].root_depth, WIDTH, HEIGHT);
      X.PolyFillRectangle(pixmap, back, [0, 0, WIDTH, HEIGHT]);
      X.PolyFillRectangle(pixmap, front, [Math.round(worldMs / 4) % WIDTH, 40, 40, 40]);
      Present.Pixmap(xid, pixmap, { serial: id, targetMsc: vblank });
      // The server keeps it until it is shown, so the next frame cannot draw over it.
      X.FreePixmap(pixmap);
    },
    onShown() {},
    [Symbol.dispose]: () => X.terminate(),
  };
  return window;
}
