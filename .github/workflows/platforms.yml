name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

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
        run: npx vitest run test/stats test/wait test/loops test/platform test/conformance
      - if: runner.os == 'Linux'
        run: npm test

  prebuilds:
    name: Build the release addons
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
      - uses: actions/upload-artifact@v6
        with:
          name: prebuilds
          path: prebuilds
          if-no-files-found: error

  release:
    name: Test and benchmark ${{ matrix.target }}
    needs: prebuilds
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: linux-x64-musl, os: ubuntu-24.04, container: "node:22-alpine" }
          - { target: win32-x64, os: windows-2025 }
          - { target: win32-arm64, os: windows-11-arm }
          - { target: darwin-x64, os: macos-15-intel }
          - { target: darwin-arm64, os: macos-15 }
    steps:
      - if: matrix.container
        shell: sh
        run: apk add bash
      - uses: actions/checkout@v5
      - if: ${{ !matrix.container }}
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v7
        with:
          name: prebuilds
          path: prebuilds
      - run: npm ci
      - run: npm run test:on -- prebuild
      - run: node dist/cli/main.js bench --json | tee bench.json
      - uses: actions/upload-artifact@v6
        with:
          name: bench-${{ matrix.target }}
          path: bench.json
