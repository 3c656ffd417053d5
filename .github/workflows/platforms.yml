name: Platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.ref_type != 'tag' }}

defaults:
  run:
    shell: bash

jobs:
  source:
    name: From source, ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v3
      - run: npm ci
      - run: npm run test:on -- builds
      # The other tests lean on /proc, POSIX signals and a browser on the PATH.
      - if: runner.os != 'Linux'
        run: >-
          npx vitest run test/stats test/wait test/loops test/platform test/conformance
          test/cli/record.test.ts
      - if: runner.os == 'Linux'
        run: npm test

  # Every job below takes its addons from this tarball, and a tag publishes it unchanged.
  tarball:
    name: Build the release
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v3
      - run: npm ci
      - run: npm run prebuilds
      - run: mv .cache/release/*.tgz .
      - uses: actions/upload-artifact@v6
        with:
          name: tarball
          path: "*.tgz"
          if-no-files-found: error

  addons:
    name: Test and benchmark ${{ matrix.target }}
    needs: tarball
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: linux-x64-musl, os: ubuntu-24.04, image: "node:22-alpine" }
          - { target: linux-arm64-musl, os: ubuntu-24.04-arm, image: "node:22-alpine" }
          - { target: win32-x64, os: windows-2025 }
          - { target: win32-arm64, os: windows-11-arm }
          - { target: darwin-x64, os: macos-15-intel }
          - { target: darwin-arm64, os: macos-15 }
    env:
      TARGET: ${{ matrix.target }}
      IMAGE: ${{ matrix.image }}
      CHECKS: >-
        npm ci && npm run test:on -- prebuild ${{ matrix.target }} &&
        node dist/cli/main.js bench --json > bench.json
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/release-addons
      - if: ${{ !matrix.image }}
        run: bash -c "$CHECKS"
      # Alpine cannot be the job's container, because actions do not run in it on arm64.
      - if: matrix.image
        run: docker run --rm --env CI --volume "$PWD:/clone" --workdir /clone "$IMAGE" sh -c "$CHECKS"
      - name: Sign the addon, and test it again
        if: runner.os == 'macOS'
        run: |
          addon="prebuilds/$TARGET/frame_pacer.node"
          lipo "$addon" -verify_arch x86_64 arm64
          codesign --force --sign - "$addon"
          codesign --verify --strict --all-architectures "$addon"
          npm run test:on -- prebuild "$TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: bench-${{ matrix.target }}
          path: bench.json

  # .ci/run does the same on Linux.
  electron:
    name: Electron, ${{ matrix.os }}
    needs: tarball
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    env:
      RELOADS: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/release-addons
      - run: npm ci
      - run: npm run test:on -- electron

  packagers:
    name: Package and sign an Electron app
    needs: tarball
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/release-addons
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo apt-get update && sudo apt-get install -y osslsigncode wine wine64 xvfb zip
      # Electron's sandbox needs user namespaces, which this Ubuntu denies by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run test:on -- packagers

  publish:
    name: Publish to npm
    if: github.ref_type == 'tag'
    needs: [source, tarball, addons, electron, packagers]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: tarball
      # npm tries trusted publishing first. That can be set up only for a package that exists, so
      # the first release needs the token.
      - env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          if [ -n "$NPM_TOKEN" ]; then npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"; fi
          npm publish ./*.tgz --provenance --access public
