name: Release addons
description: Sets up Node, and unpacks the addons of this run's tarball into prebuilds/

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: actions/download-artifact@v7
      with:
        name: tarball
    - shell: bash
      run: tar -xzf ./*.tgz --strip-components=1 package/prebuilds
