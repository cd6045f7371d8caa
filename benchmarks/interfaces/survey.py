"""Every command and route, on inputs of many shapes."""

import time
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_swiss_roll

from benchmarks.interfaces.timing import Shell, header, market, row
from tests.fake_yahoo import FakeYahoo
from tests.feed import serve_prices
from tests.postgres import Postgres


class Case(NamedTuple):
    stocks: int
    years: int
    window: int
    source: str
    database: str

    def __str__(self) -> str:
        return f"{self.stocks:,} stocks, {self.years} y, window {self.window}, {self.source}, {self.database}"


CASES = (
    Case(30, 1, 60, "CSV", "SQLite"),
    Case(30, 30, 20, "Yahoo", "PostgreSQL"),
    Case(500, 1, 60, "Yahoo", "SQLite"),
    Case(500, 1, 250, "Parquet", "SQLite"),
    Case(500, 5, 60, "CSV", "SQLite"),
    Case(500, 30, 60, "CSV", "PostgreSQL"),
    Case(3000, 1, 20, "CSV", "PostgreSQL"),
    Case(3000, 30, 60, "Parquet", "SQLite"),
)
ROUTES = (
    *(f"/v1/dimension{path}" for path in ("/latest", "", "/latest/spectrum", "/latest/explain", "/latest/revisions")),
    *(f"/v1/{name}" for name in ("forecast", "series", "universes", "status", "runs")),
    *(f"/v1/{name}" for name in ("sectors", "sectors/history", "positions", "changes", "alerts")),
    *("/report", "/metrics", "/healthz", "/readyz", "/", "/docs"),
)


def universes(folder: Path) -> None:
    with Postgres() as postgres:
        columns = []
        for case in CASES:
            with FakeYahoo(place := Path(mkdtemp(dir=folder))) as yahoo:
                settings = yahoo.environment() | {"MARKETDIM_YAHOO_RATE": "5000"}
                if case.database == "PostgreSQL":
                    settings["MARKETDIM_DATABASE_URL"] = postgres.new_database()
                shell = Shell(place, settings)
                columns.append(_commands(shell, case, yahoo) | _routes(shell))
    header("", *map(str, CASES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def _commands(shell: Shell, case: Case, yahoo: FakeYahoo) -> dict[str, str]:
    prices = market(case.stocks, case.years, case.window)
    first, eve, night = (prices.index[index].date() for index in (case.window, -2, -1))
    name, mine, window = "prices.parquet" if case.source == "Parquet" else "prices.csv", "--universe=mine", case.window
    (prices.iloc[:-1].to_parquet if case.source == "Parquet" else prices.iloc[:-1].to_csv)(shell.folder / name)
    prices.iloc[-2:].to_csv(shell.folder / "night.csv")
    members = pd.DataFrame({"ticker": prices.columns, "sector": np.arange(case.stocks) % min(case.stocks // 6, 11)})
    members.assign(sector="Sector " + members["sector"].astype(str)).to_csv(shell.folder / "members.csv", index=False)
    pd.DataFrame({"ticker": prices.columns[:20], "weight": 0.05}).to_csv(shell.folder / "book.csv", index=False)
    backfill, one_more = (
        ("import", name, mine, "--members", "members.csv", "--window", window),
        ("import", "night.csv", mine),
    )
    if case.source == "Yahoo":
        serve_prices(yahoo, prices)
        shell.marketdim("universe", "add", "mine", "--members", "members.csv", "--window", window)
        backfill, one_more = (("update", mine, "--start", first, "--end", end) for end in (eve, night))
    commands = {
        "Backfill: `import` or `update`": backfill,
        "One more day": one_more,
        "`rolling`, PCA only": ("rolling", name, "--window", window, "--series", "pca_variance"),
        "`export`": ("export", mine),
        "`verify`": ("verify", night, mine),
        "`rolling --holdings`, 20 positions": ("rolling", name, "--holdings", "book.csv", "--series", "regime,bets"),
        "`positions`": ("positions", mine),
        "`report`": ("report",),
        "`alert replay`": ("alert", "replay", "fast_percentile < 10", mine),
        "`changes`": ("changes", mine),
        "`override`": ("override", prices.columns[0], eve, "--drop", "--reason", "A trial", mine),
        "`universe add --prices-from`": ("universe", "add", "book", "--prices-from", "mine", "--holdings", "book.csv"),
        "`universe list`": ("universe", "list"),
    }
    times = {work: shell.marketdim(*arguments).seconds for work, arguments in commands.items()}
    times["`status`"] = shell.marketdim("status", mine, exits=(0, 1)).seconds
    times["`backup`"] = shell.marketdim("backup", "copy.db").seconds if case.database == "SQLite" else 0
    return {f"{work}, s": f"{seconds:.2f}" if seconds else "" for work, seconds in times.items()}


def _routes(shell: Shell) -> dict[str, str]:
    """The first request's milliseconds, and the median of the next nine."""
    cells = {}
    with shell.serving("serve", "--no-scheduler") as (client, _):
        for route in ROUTES:
            times = []
            for _ in range(10):
                started = time.perf_counter()
                client.get(route, params=None if route == "/report" else {"universe": "mine"}).raise_for_status()
                times.append(1000 * (time.perf_counter() - started))
            cells[f"`{route}`, ms"] = f"{times[0]:.0f}, then {median(times[1:]):.1f}"
    return cells


def tables(folder: Path) -> None:
    shell, sizes = Shell(folder), (1000, 100_000)
    header("Seconds", *(f"{size:,} points, or {size // 10 + 400:,} steps" for size in sizes))
    for size in sizes:
        np.savetxt(folder / f"points{size}.csv", make_swiss_roll(size, random_state=2718)[0], "%.6f", ",")
        walk = 100 * np.exp(np.random.default_rng(2718).normal(0, 0.01, size // 10 + 400).cumsum())
        np.savetxt(folder / f"series{size}.csv", walk, "%.6f", header="close", comments="")
    methods = "pca", "mds", "isomap", "sammon", "cca", "cda", "kohonen", "autoencoder"
    for command, name, *options in (
        ("estimate", "points"),
        *(("project", "points", "--method", method, "--dim", "2") for method in methods),
        ("forecast", "series"),
    ):
        times = (shell.marketdim(command, f"{name}{size}.csv", *options).seconds for size in sizes)
        row(f"`{' '.join([command, *options[:2]])}`", *(f"{seconds:.1f}" for seconds in times))
