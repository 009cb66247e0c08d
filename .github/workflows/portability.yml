# The unit tests and an install on each system. `.ci/run` has the tests on the real CLIs, which need Linux.
name: Portability

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: ["20.19", current]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - run: npm run test:unit
      - name: Install, set up and uninstall
        run: |
          npm install --global "./$(npm pack --silent | tail -n 1)"
          ccg-mcp setup --yes
          ccg-mcp uninstall --purge
