# Untried: this workflow has not run yet, and neither have the Windows and macOS bundles.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install . pyinstaller
      - run: pyinstaller packaging/photo-tagger.spec
      - name: Scan with the bundle
        run: dist/photo-tagger/photo-tagger scan docs/pictures --engine builtin --library "$RUNNER_TEMP/library"
      - name: Pack, keeping links and permissions
        run: tar -czf "photo-tagger-$RUNNER_OS.tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: photo-tagger-${{ runner.os }}
          path: photo-tagger-*.tar.gz
