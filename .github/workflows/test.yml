# Each push runs the tests, and starts the packaged app, on all three systems.
name: Test

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - &checkout
        uses: actions/checkout@v5
        with:
          persist-credentials: false
      - &go
        uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - &node
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Leave the browser to Chrome, since AppArmor gives the runner's Chromium no sandbox
        run: sudo rm -f /usr/bin/chromium
      - run: .ci/run
      - name: Install the package and work in it
        if: ${{ !cancelled() }}
        run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" GOFLAGS=-buildvcs=false make test-package

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - *checkout
      - *go
      - *node
      - name: Start the app from its disk image
        run: |
          make package
          hdiutil attach -mountpoint "$RUNNER_TEMP/image" build/dist/*.dmg
          program=$RUNNER_TEMP/image/Sidepocket.app/Contents/MacOS/sidepocket
          build/package/start.sh "$program" "$program"
      - if: ${{ !cancelled() }}
        run: make test-portable

  windows-package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - *checkout
      - *go
      - *node
      - run: make package-windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: build/dist/*-setup.exe
          if-no-files-found: error

  windows:
    needs: windows-package
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - *checkout
      - *go
      - uses: actions/download-artifact@v5
        with:
          name: windows
      - name: Install the app and start it
        run: |
          ./sidepocket-*-setup.exe //S
          installed=$(cygpath "$LOCALAPPDATA")/Programs/Sidepocket
          build/package/start.sh "$installed/sidepocket.exe" "$installed/sidepocket.com"
      - if: ${{ !cancelled() }}
        run: build/test-portable.sh
        env:
          TAGS: desktop,production,sqlite_fts5
