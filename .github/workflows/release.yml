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
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy --component rustfmt
      - run: rustup default 1.95
      - if: runner.os == 'Linux'
        run: cargo xtask test
      # The rest of the tests need GDAL, Xvfb or Neovim.
      - if: runner.os != 'Linux'
        run: |
          cargo clippy --workspace --all-targets --locked -- --deny warnings
          cargo test --workspace --locked --lib
          cargo test --workspace --locked --test integration -- platforms:: commands:: live:: editing:: scenes:: cache:: export::replacing no_code:: --skip processes::
        shell: bash
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: talweg-${{ runner.os }}
          path: target/dist/*.zip

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.zip --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
