"""What one universe costs on PostgreSQL, in CPU seconds and bytes, and from that what 1,000 cost.

The universes are simulated, with ten years of dates and every nightly series, and follow a Parquet file.
"""

import os
import time
from contextlib import chdir, closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import psycopg

from app.files.options import ReadOptions
from app.runs.scope import Scope
from app.settings import load_settings
from app.sources.files.importing import Files, Import, import_files
from app.storage.database import open_database
from app.update.run import update
from marketdim.arrays import Floats
from tests.markets import made_up_prices, marketdim
from tests.postgres import Postgres

DATES, NIGHTS, UNIVERSES = 2520, 5, 1000
WINDOW, ROWS_SENT = 60, 10  # each night's file holds the last ten days
MANY = 41  # universes in one run, which show what each adds to a worker's start
WORKERS = 1  # their place among the three times


@dataclass(frozen=True)
class Cost:
    backfill: Floats  # CPU seconds of the run's own process, its workers and PostgreSQL
    night: Floats  # the same, with a worker's start
    further: float  # of the workers in a night, for each further universe
    stored: int  # bytes

    def night_of(self, universes: int) -> float:
        """Workers start once for all of them."""
        return self.night.sum() + (universes - 1) * (np.delete(self.night, WORKERS).sum() + self.further)


def cpu_seconds(postgres: Postgres) -> Floats:
    server = psutil.Process(int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0]))
    time.sleep(0.3)  # a closed connection's time counts once its process has ended
    database = sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))
    return np.array([time.process_time(), sum(os.times()[2:4]), database])


def size(url: str) -> int:
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


def empty_database(postgres: Postgres) -> str:
    url = os.environ["MARKETDIM_DATABASE_URL"] = postgres.new_database()
    marketdim("universe", "remove", "sp500", "--yes")
    return url


def follow(prices: pd.DataFrame, universes: int) -> None:
    prices[:-NIGHTS].to_parquet("prices.parquet")
    request = Import(Files([Path("prices.parquet").resolve()], None, ReadOptions()), follow=True)
    with closing(open_database(load_settings())) as database:
        for number in range(universes):
            import_files(database, f"u{number}", request)
    assert update(load_settings(), Scope(fetch=False))


def night(postgres: Postgres, prices: pd.DataFrame) -> Floats:
    """The median run that adds a day to every universe."""
    nights = []
    for last in range(len(prices) - NIGHTS, len(prices)):
        prices[last + 1 - ROWS_SENT : last + 1].to_parquet("prices.parquet")
        before = cpu_seconds(postgres)
        marketdim("update", "--end", prices.index[last].date())
        nights.append(cpu_seconds(postgres) - before)
    return np.median(nights, axis=0)


def measure(postgres: Postgres, stocks: int) -> Cost:
    prices, url = made_up_prices(WINDOW + DATES + NIGHTS, stocks, first=date(2010, 1, 4)), empty_database(postgres)
    empty, before = size(url), cpu_seconds(postgres)
    follow(prices, 1)
    backfill, stored = cpu_seconds(postgres) - before, size(url) - empty
    alone = night(postgres, prices)

    empty_database(postgres)
    recent = prices[-(WINDOW + 1 + NIGHTS) :]  # a worker sees a night's window alone, so the past makes no difference
    follow(recent, MANY)
    return Cost(backfill, alone, (night(postgres, recent) - alone)[WORKERS] / (MANY - 1), stored)


def main() -> None:
    for name in [name for name in os.environ if name.startswith("MARKETDIM_")]:
        del os.environ[name]
    with TemporaryDirectory() as folder, chdir(folder), Postgres() as postgres:
        os.environ.update(MARKETDIM_HOME=str(Path(folder, "home")), MARKETDIM_DEVICE="cpu")
        os.environ["MARKETDIM_WORKERS"] = "1"  # or a second worker's start would count among the further universes
        costs = [measure(postgres, stocks) for stocks in (40, 500)]
    rows = {
        "Backfill: run + workers + PostgreSQL": lambda cost: " + ".join(f"{it:.1f}" for it in cost.backfill) + " s",
        "Night: run + workers + PostgreSQL": lambda cost: " + ".join(f"{it:.2f}" for it in cost.night) + " s",
        "Night: workers, for each further universe": lambda cost: f"{cost.further:.3f} s",
        "Stored": lambda cost: f"{cost.stored / 1e6:.1f} MB",
        f"Backfill of {UNIVERSES:,}": lambda cost: f"{UNIVERSES * cost.backfill.sum() / 3600:.1f} core-hours",
        f"Night of {UNIVERSES:,}": lambda cost: f"{cost.night_of(UNIVERSES) / 60:.1f} core-minutes",
        f"Stored for {UNIVERSES:,}": lambda cost: f"{UNIVERSES * cost.stored / 1e9:.1f} GB",
    }
    print(f"| {DATES:,} dates | 40 stocks | 500 stocks |\n|---|---|---|")
    for name, cell in rows.items():
        print(f"| {name} | {' | '.join(map(cell, costs))} |")


if __name__ == "__main__":
    main()
