# Runs the tests on real Windows and macOS. Linux, the linters and the checks of the docs are the job of .ci/run.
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

jobs:
  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm

      # Both images have Chrome, which the tests find at its usual place.
      - name: Install the programs that the tests use
        if: runner.os == 'Windows'
        run: choco install zip unzip --no-progress --yes
      - name: Install the programs that the tests use
        if: runner.os == 'macOS'
        run: brew install nginx

      - run: npm ci --include=dev --no-audit --no-fund
      - run: npm start
      - run: npm test
      - name: Install the package as its users do
        if: ${{ !cancelled() }}
        run: node scripts/install-test.mjs
