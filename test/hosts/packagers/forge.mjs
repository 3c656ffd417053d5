// Does what `electron-forge package` does, for the folder, platform and architecture given.

import { api } from '@electron-forge/core';

const [dir, platform, arch] = process.argv.slice(2);
await api.package({ dir, platform, arch });
