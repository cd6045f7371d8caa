"""The real data that benchmarks run on. It may not be redistributed, so it lies outside the repository."""

import csv
import os
import sys
from datetime import date
from pathlib import Path

import pandas as pd

from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.timeline import lay_out
from marketdim.data.windows import Windows

DATA = Path(os.environ.get("MARKETDIM_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        print(f"Skipped: needs the real data file {name}; set MARKETDIM_TEST_DATA to its folder.")
        sys.exit(0)
    return DATA / name


def real_windows(prices: Path, members: Path | None, length: int = 60) -> Windows:
    """The windows of a wide Parquet file, from 2008 on."""
    table = pd.read_parquet(prices)
    panel = Panel.of_prices(table.index.to_numpy().astype("datetime64[D]"), list(table.columns), table.to_numpy(float))
    spells = None
    if members:
        rows = list(csv.reader(members.read_text().splitlines()))[1:]
        spells = [Spell(ticker, *(date.fromisoformat(day) if day else None for day in days)) for ticker, *days in rows]
    windows = lay_out(panel, spells, length).windows
    return windows.select(windows.days >= pd.Timestamp("2008-01-01").to_datetime64())
