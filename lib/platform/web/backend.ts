// Takes the place of lib/platform/backend.ts in a browser.

import { unsupportedError } from '../../base/errors';
import type * as node from '../backend';
import { WebBackend } from './web-backend';

export const selectBackend: typeof node.selectBackend = () => new WebBackend();

export const findCpuQuota: typeof node.findCpuQuota = () => undefined;

export const setAddonPath: typeof node.setAddonPath = () => {
  throw unsupportedError(
    'setAddonPath() is for Node: this is the browser build of frame-pacer, which loads no addon. ' +
      "If this code runs in Node, set the bundler's platform or target to node.",
  );
};
