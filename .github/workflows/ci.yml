# This workflow has not been run yet: see docs/internals/checks.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run installs Debian's Redis and Chromium, as root.
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  # These runners have no Redis to compare with, and many tests in test/ need a POSIX shell and signals.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # Some tests compare generated pages with the files, byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      # Without CI set, a test that needs real Redis is skipped instead of failing.
      - run: env -u CI npm test -- --project default src/ test/clients.test.ts test/docs/examples.test.ts
