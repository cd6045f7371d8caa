"""What one universe costs on PostgreSQL, in CPU seconds and bytes, and from that what 1,000 cost.

The universes are simulated, with ten years of dates and every nightly series, and follow a Parquet file.
"""

import os
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import psycopg
from pydantic import SecretStr

from app.files.options import ReadOptions
from app.runs.scope import Scope
from app.settings import Settings
from app.sources.files.importing import Files, Import, import_files
from app.storage.database import open_database
from app.update.run import update
from marketdim.arrays import Floats
from tests.markets import made_up_prices
from tests.postgres import Postgres

DATES, NIGHTS, UNIVERSES = 2520, 8, 1000
WINDOW, ROWS_SENT = 60, 10  # each night's file holds the last ten days


@dataclass(frozen=True)
class Cost:
    backfill: Floats  # CPU seconds of the run's own process, its workers and PostgreSQL
    night: Floats  # the same
    stored: int  # bytes


def cpu_seconds(postgres: Postgres) -> Floats:
    server = psutil.Process(int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0]))
    time.sleep(0.3)  # a closed connection's time counts once its process has ended
    database = sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))
    return np.array([time.process_time(), sum(os.times()[2:4]), database])


def size(url: str) -> int:
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


def measure(postgres: Postgres, folder: Path, stocks: int) -> Cost:
    url, file = postgres.new_database(), folder / "prices.parquet"
    settings = Settings(
        home=folder, database_url=SecretStr(url), device="cpu", cluster=None, webhook_url=None, notify=None
    )
    prices = made_up_prices(WINDOW + DATES + NIGHTS, stocks, first=date(2010, 1, 4))
    prices[:-NIGHTS].to_parquet(file)
    with closing(open_database(settings)) as database:
        empty, before = size(url), cpu_seconds(postgres)
        import_files(database, "one", Import(Files([file], None, ReadOptions()), follow=True))
    assert update(settings, Scope("one", fetch=False))
    backfill, stored = cpu_seconds(postgres) - before, size(url) - empty

    nights = []
    for last in range(len(prices) - NIGHTS, len(prices)):
        prices[last + 1 - ROWS_SENT : last + 1].to_parquet(file)
        before = cpu_seconds(postgres)
        assert update(settings, Scope("one", end=prices.index[last].date()))
        nights.append(cpu_seconds(postgres) - before)
    night = np.median(nights, axis=0)
    night[1] = backfill[1] / DATES  # workers start once for all universes, so their start is no cost of this one
    return Cost(backfill, night, stored)


def main() -> None:
    with TemporaryDirectory() as folder, Postgres() as postgres:
        costs = [measure(postgres, Path(folder), stocks) for stocks in (40, 500)]
    rows = {
        "Backfill: run + workers + PostgreSQL": lambda cost: " + ".join(f"{it:.1f}" for it in cost.backfill) + " s",
        "Night: run + workers + PostgreSQL": lambda cost: " + ".join(f"{it:.3f}" for it in cost.night) + " s",
        "Stored": lambda cost: f"{cost.stored / 1e6:.1f} MB",
        f"Backfill of {UNIVERSES:,}": lambda cost: f"{UNIVERSES * cost.backfill.sum() / 3600:.1f} core-hours",
        f"Night of {UNIVERSES:,}": lambda cost: f"{UNIVERSES * cost.night.sum() / 60:.1f} core-minutes",
        f"Stored for {UNIVERSES:,}": lambda cost: f"{UNIVERSES * cost.stored / 1e9:.1f} GB",
    }
    print(f"| {DATES:,} dates | 40 stocks | 500 stocks |\n|---|---|---|")
    for name, cell in rows.items():
        print(f"| {name} | {' | '.join(map(cell, costs))} |")


if __name__ == "__main__":
    main()
