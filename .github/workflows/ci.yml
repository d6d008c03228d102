name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always
  # The `rust-version` of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  xtask:
    name: ${{ matrix.task }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, task: ci }
          - { os: ubuntu-24.04, task: bevy }
          - { os: ubuntu-24.04, task: package }
          - { os: ubuntu-24.04, task: lint --peers }
          - { os: ubuntu-24.04, task: fuzz --seconds 60 }
          - { os: ubuntu-24.04-arm, task: features }
          - { os: macos-15, task: features }
          - { os: windows-2025, task: features }
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: cargo xtask ${{ matrix.task }}

  semver:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # The newest cargo-semver-checks may need a newer compiler than the crates do.
      RUSTUP_TOOLCHAIN: stable
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup toolchain install stable --profile minimal
      - run: cargo xtask semver "$BASE"
