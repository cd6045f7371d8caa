"""A made-up market behind the stand-in for Yahoo, and a clock that tests move."""

import os
import re
from datetime import UTC, datetime, time
from pathlib import Path

from app import calendar
from app.settings import load_settings
from app.storage.database import open_database
from tests.markets import as_table, exported, marketdim, publications


def evening(day):
    return datetime.combine(day, time(20), calendar.NEW_YORK).astimezone(UTC)


def closes(column):
    return dict(zip(column.index.strftime("%Y-%m-%d"), column.tolist(), strict=True))


def stored():
    return publications(open_database(load_settings()))


def revised():
    return [each for each in stored() if each.revision > 1]


def serve_prices(yahoo, prices):
    for ticker in prices:
        yahoo.add(re.sub(r"\.(?=[ABC]$)", "-", ticker), closes(prices[ticker].dropna()))


def moved_clock(folder, moment):
    """Environment under which every Python process shares a clock that runs on from `moment`."""
    folder = Path(folder) / "clock"
    folder.mkdir(exist_ok=True)
    offset = (moment - datetime.now(UTC)).total_seconds()
    code = f"import time, time_machine\ntime_machine.travel(time.time() + {offset}).start()\n"
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


class Feed:
    """The universe `mine`, whose true prices are `prices`. Days are given as rows of that table."""

    WINDOW = 20
    FIRST = 55

    def __init__(self, yahoo, prices, monkeypatch):
        self.yahoo, self.prices, self.monkeypatch = yahoo, prices, monkeypatch
        self.dates = [day.date() for day in prices.index]
        monkeypatch.setenv("MARKETDIM_START", str(self.dates[self.FIRST]))
        self.heal()

    def add_universe(self, members=None):
        Path("members.csv").write_text(members or "\n".join(["ticker", *self.prices]))
        marketdim("universe", "add", "mine", "--members", "members.csv", "--window", self.WINDOW)
        return self

    def serve(self, prices):
        serve_prices(self.yahoo, prices)

    def heal(self):
        self.yahoo.faults.clear()
        self.serve(self.prices)

    def set_clock(self, moment):
        self.monkeypatch.setattr(calendar, "now", lambda: moment)

    def night(self, row, *options, exits=0):
        self.set_clock(evening(self.dates[row]))
        self.yahoo.requests.clear()
        return marketdim("update", "--universe", "mine", *options, exits=exits)

    def published(self):
        return exported("mine")

    def truth(self, row, prices=None):
        """What the same prices give when they come from a file, with no feed and no database."""
        (self.prices if prices is None else prices).iloc[: row + 1].to_parquet("truth.parquet")
        options = "--members", "members.csv", "--window", self.WINDOW, "--start", self.dates[self.FIRST]
        return as_table(marketdim("rolling", "truth.parquet", *options).stdout)
