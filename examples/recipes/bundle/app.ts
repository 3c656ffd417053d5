// An app that ships as one script and a folder of addons, with no node_modules. See build.ts.

import { join } from 'node:path';
import { backendInfo, FrameLimiter, setAddonPath } from 'frame-pacer';

// This must come before the first limiter or now(), in each thread that uses them.
setAddonPath(join(__dirname, 'native'));

const limiter = new FrameLimiter({ fps: 60 }).start(({ count }) => {
  if (count < 30) return;
  limiter.stop();
  console.log(JSON.stringify({ frames: count, ...backendInfo() }, null, 2));
});
