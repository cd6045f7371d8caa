"""A night for 1,000 portfolios on one price set, beside a5fceaa with 1,000 universes that each follow a file.

    python -m benchmarks.portfolios PATH_OF_A5FCEAA [PORTFOLIOS]

Each portfolio has 40 of 500 stocks and a year of prices. Computing all those years would take an hour, so only the
first portfolio's is computed, and the others' past publications and forecasts are copies of it.
The night itself is whole and real.
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from tests.feed import evening, moved_clock
from tests.markets import made_up_prices

HERE = Path(__file__).resolve().parents[1]
DAYS, STOCKS, HELD = 252, 500, 40
# Runs each line of its input as a command, in one process. The checkout on PYTHONPATH decides whose.
COMMANDS = """
import json, sys
from app.cli import main
for line in sys.stdin:
    try:
        main(json.loads(line))
    except SystemExit as end:
        if end.code:
            raise
"""


class Installation:
    def __init__(self, checkout: Path, folder: Path, prices: pd.DataFrame, holdings: Sequence[list[str]]) -> None:
        self.checkout, self.folder, self.prices, self.holdings = checkout, folder, prices, holdings
        folder.mkdir()

    def run(self, row: int, *commands: list[str]) -> tuple[float, float]:
        """On the evening of that row of the prices. Returns the wall and CPU seconds, those of workers included."""
        clock = moved_clock(self.folder, evening(self.prices.index[row].date()))["PYTHONPATH"].split(os.pathsep)[0]
        path = os.pathsep.join(map(str, [clock, self.checkout, self.checkout / "models"]))
        if self.checkout != HERE:
            path = path.rpartition(os.pathsep)[0]
        environment = os.environ | {"PYTHONPATH": path, "MARKETDIM_HOME": str(self.folder), "MARKETDIM_DEVICE": "cpu"}
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        text = "\n".join(map(json.dumps, commands))
        done = subprocess.run(
            [sys.executable, "-c", COMMANDS],
            input=text,
            text=True,
            capture_output=True,
            env=environment,
            cwd=self.folder,
        )
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode:
            sys.exit(done.stderr[-2000:])
        return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def sql(self, statement: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(self.folder / "marketdim.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def copy_the_past(self) -> None:
        """Lay out every universe's dates, and take the first portfolio's publications for theirs."""
        self.run(DAYS - 1, ["update", "--end", str(date(2000, 1, 1))])
        [(first,)] = self.sql("SELECT id FROM universes WHERE name = 'p0'")
        for table, order in (("publications", "id"), ("forecasts", "origin")):
            columns = [row[1] for row in self.sql(f"PRAGMA table_info({table})")]
            names = [name for name in columns if name not in ("id", "universe_id")]
            self.sql(
                f"INSERT INTO {table} (universe_id, {', '.join(names)}) "
                f"SELECT u.id, {', '.join(f'p.{name}' for name in names)} FROM universes u CROSS JOIN {table} p "
                f"WHERE p.universe_id = ?1 AND u.id > ?1 ORDER BY u.id, p.{order}",
                first,
            )
        [(versions,)] = self.sql("SELECT max(computed_versions) FROM days WHERE universe_id = ?", first)
        self.sql(
            "UPDATE days SET computed_inputs = inputs, computed_versions = ? WHERE universe_id > ?", versions, first
        )
        self.sql("DELETE FROM settlements")

    def night(self, row: int) -> tuple[float, float]:
        self.write_prices(row + 1)
        times = self.run(row, ["update"])
        query = "SELECT count(*) FROM publications WHERE date = ? AND dimension > 0"
        assert self.sql(query, str(self.prices.index[row].date()))[0][0] >= len(self.holdings)
        return times

    def write_prices(self, days: int) -> None:
        raise NotImplementedError


class Released(Installation):
    def write_prices(self, days: int) -> None:
        for number, tickers in enumerate(self.holdings):
            self.prices[tickers].iloc[:days].to_csv(self.folder / f"p{number}.csv")

    def prepare(self) -> None:
        self.write_prices(DAYS)
        self.run(DAYS - 1, ["universe", "remove", "sp500"], ["import", "p0.csv", "--universe", "p0", "--follow"])
        self.sql(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ?) "
            "INSERT INTO universes (name, source, method, follow) "
            "SELECT 'p' || n, source, method, replace(follow, 'p0.csv', 'p' || n || '.csv') FROM numbers, universes",
            len(self.holdings),
        )
        self.copy_the_past()


class Shared(Installation):
    """The price set's own universe of 500 stocks is part of the night too."""

    def write_prices(self, days: int) -> None:
        self.prices.iloc[:days].to_csv(self.folder / "all.csv")

    def prepare(self) -> None:
        self.write_prices(DAYS)
        commands = [["universe", "remove", "sp500", "--yes"], ["import", "all.csv", "--universe", "all", "--follow"]]
        for number, tickers in enumerate(self.holdings):
            (self.folder / f"p{number}.txt").write_text("\n".join(["ticker", *tickers]))
            commands.append(["universe", "add", f"p{number}", "--prices-from", "all", "--members", f"p{number}.txt"])
        self.run(DAYS - 1, *commands, ["update", "--universe", "p0"])
        self.copy_the_past()


def market(portfolios: int) -> tuple[pd.DataFrame, list[list[str]]]:
    prices, random = made_up_prices(DAYS + 10, STOCKS).round(4), np.random.default_rng(0)
    return prices, [sorted(random.choice(prices.columns, HELD, replace=False)) for _ in range(portfolios)]


def main(released: str, portfolios: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as name:
        old = Released(Path(released).resolve(), Path(name, "old"), *market(int(portfolios)))
        new = Shared(HERE, Path(name, "new"), *market(int(portfolios)))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda each: each.prepare(), (old, new)))
        times = np.array([old.night(DAYS), new.night(DAYS)])
    print(f"| A night for {portfolios} portfolios | Wall time | CPU time |\n|---|---|---|")
    for label, (wall, cpu) in zip(("a5fceaa", "On one price set"), times, strict=True):
        print(f"| {label} | {wall:.1f} s | {cpu:.1f} s |")
    print("| Ratio; the target is 0.33 | {:.2f} | {:.2f} |".format(*times[1] / times[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
