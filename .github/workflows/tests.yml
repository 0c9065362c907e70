name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    env:
      QT_QPA_PLATFORM: offscreen
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: >
          sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libglib2.0-0 libdbus-1-3
          libfontconfig1 libxkbcommon0 fonts-dejavu-core
      - name: Show Qt the fonts, which it does not find without a screen
        if: runner.os == 'Windows'
        run: Add-Content $env:GITHUB_ENV "QT_QPA_FONTDIR=$env:WINDIR\Fonts"
      - name: Run the tests
        run: python packaging/launch.py --test
      - name: Install a wheel and try it
        run: python packaging/check_install.py wheel
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
          .venv/bin/lint-imports
