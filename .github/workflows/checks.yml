name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Lint and every test, on Debian
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: .ci/run

  # The service's own tests stop processes and start servers in ways that only Linux has.
  systems:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    defaults:
      run:
        shell: bash
    env:
      MARKETDIM_HOME: home
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Make the environment, and use it from here on
        shell: python
        run: |
          import os, venv
          builder = venv.EnvBuilder(with_pip=True, symlinks=os.name != "nt")
          builder.create(".venv")
          with open(os.environ["GITHUB_PATH"], "a") as path:
              print(builder.ensure_directories(".venv").bin_path, file=path)
      - run: python -m pip install --constraint constraints.txt --editable '.[cluster,dev]'
      - name: Test the library
        run: pytest -n auto tests/library
      - name: Import prices, and write a table twice
        run: |
          python -c "from tests.markets import made_up_prices; made_up_prices(days=200).to_csv('prices.csv')"
          marketdim import prices.csv --universe mine
          marketdim export --universe mine -o series.csv
          marketdim export --universe mine -o series.csv
          marketdim backup copy.db
      - name: Serve the demo
        run: |
          marketdim demo &
          trap 'kill %1' EXIT
          curl --fail --silent --retry 120 --retry-delay 1 --retry-all-errors http://127.0.0.1:8000/v1/dimension/latest
