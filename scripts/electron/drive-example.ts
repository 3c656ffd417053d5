import { _electron, type ElectronApplication, type Page } from 'playwright-core';
import { findElectron } from './install';
import { electronArgs, NO_GPU } from './launch';
import { stageApp } from './stage';

/** Starts the example game under Playwright's control. It needs a display. */
export async function driveExample(): Promise<{ app: ElectronApplication; page: Page }> {
  const app = await _electron.launch({
    executablePath: findElectron(),
    args: [...electronArgs(stageApp('example')), NO_GPU],
  });
  return { app, page: await app.firstWindow() };
}
