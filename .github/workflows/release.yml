# A tag such as v0.1.0 builds the packages of all three systems, and drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        include:
          # The oldest system with WebKitGTK 4.1, so that the packages run on it and on all later ones.
          - { name: linux, runner: ubuntu-22.04 }
          - { name: windows, runner: ubuntu-24.04 }
          - { name: darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      GOFLAGS: -trimpath
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the program's version
        run: grep -qxF "const Version = \"${GITHUB_REF_NAME#v}\"" backend/backend.go
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make package-${{ matrix.name }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: build/dist/*
          if-no-files-found: error

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum sidepocket* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes sidepocket* SHA256SUMS
