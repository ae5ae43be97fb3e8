name: Test and pack

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs the glibc that it was built with, and Debian 12's is older than the runner's.
          - os: ubuntu-24.04
            container: rust:1.95-bookworm
          - os: windows-2025
          - os: macos-15
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal --component clippy --component rustfmt
      - run: rustup default 1.95
      - if: runner.os == 'Linux'
        run: cargo xtask test
      # The rest of the tests need GDAL, Xvfb or Neovim.
      - if: runner.os != 'Linux'
        run: |
          cargo clippy --workspace --all-targets --locked -- --deny warnings
          cargo test --workspace --locked --lib
          cargo test --workspace --locked --test integration -- platforms:: commands:: live:: editing:: scenes:: cache:: released::land export::replacing no_code:: --skip processes::
        shell: bash
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v7
        with:
          name: talweg-${{ runner.os }}
          path: target/dist/*.zip
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.zip --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
