"""Writes a5fceaa/: that release's databases, made from simulated prices, and the answers that it gave from them.

    git worktree add ../a5fceaa a5fceaa
    PYTHONPATH=$(realpath ../a5fceaa) python tests/released/make.py

Every import below is the release's own code, its test helpers included.
"""

import json
import lzma
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from app import calendar
from app.feeds import sp500
from app.feeds.simulated import SECTORS
from app.settings import load_settings
from app.storage.database import open_database
from tests.fake_yahoo import FakeYahoo
from tests.feed import evening, serve_prices
from tests.markets import made_up_prices, marketdim
from tests.postgres import Postgres
from tests.receiver import Receiver
from tests.serving import client_for

TARGET = Path(__file__).resolve().with_name("a5fceaa")
FOLLOWED = "/srv/prices"  # stands for the folder in which the followed files were

# Rows of the prices. The databases end on LAST, and the day after it is left for tests.
HALVING, GROWS, CORRECTED, FIRST, LAST = 150, 120, 196, 204, 208
DAYS = [day.date() for day in made_up_prices(days=LAST + 2).index]
QUICK = "--steps", 5
SHORT = "--window", 20, *QUICK
CONTEXT = "percentile,z_score,change_1d,change_5d,change_20d,regime"
# universe -> the rows whose answers are recorded, besides the latest
ASKED = {
    "sp500": [FIRST],
    "market": [100, CORRECTED, FIRST + 1],
    "desk": [CORRECTED, FIRST + 3],
    "returns": [180],
    "portfolio": [HALVING - 1, HALVING, FIRST + 2],
    "grown": [GROWS - 1, GROWS + 5],
    "watchlist": [CORRECTED, FIRST],
}


def prices(stocks, seed):
    return made_up_prices(LAST + 2, stocks, seed).round(4)


def members(tickers, starts=None, ends=None):
    rows = [
        f"{each},{(starts or {}).get(each, '')},{(ends or {}).get(each, '')},{SECTORS[index % 4]}"
        for index, each in enumerate(tickers)
    ]
    return "\n".join(["ticker,start_date,end_date,sector", *rows, ""])


def store(name, table, *options, listed=None):
    table.to_csv(f"{name}.csv")
    if listed:
        Path(f"{name}-members.csv").write_text(listed)
        options += "--members", f"{name}-members.csv"
    marketdim("import", f"{name}.csv", "--universe", name, *options)


def live_through_a_week(patch, yahoo, webhook, index_list):
    """Returns the prices of the universes that expect more, with one day that they have not seen."""

    def night(row):
        patch.setattr(calendar, "now", lambda: evening(DAYS[row]))
        return slice(row + 1)

    market, desk, portfolio, grown, watchlist = map(prices, (60, 52, 12, 56, 15), range(1, 6))
    market.iloc[FIRST + 1 :] *= 0.88
    desk.iloc[FIRST + 3 :] *= 0.85
    portfolio.iloc[HALVING:, 2] *= 0.497  # a failed trial, and no split
    portfolio.iloc[FIRST - 1 :, 5] = np.nan
    grown.iloc[GROWS - 8 :, 3] *= 3.4  # a bid, in windows on both sides of the 50th member
    spells = sp500.packaged_history().spells
    current = [each.ticker for each in spells if each.end is None]
    index_list.text = "Symbol,GICS Sector\n" + "".join(f"{it},{SECTORS[n % 11]}\n" for n, it in enumerate(current))
    index = sorted({each.ticker for each in spells if each.end is None or each.end > DAYS[0]})
    serve_prices(yahoo, prices(len(index), 6).set_axis(index, axis=1).iloc[120:])
    serve_prices(yahoo, watchlist)

    known = night(FIRST)
    store("market", market[known], *SHORT, listed=members(market))
    store("removed", portfolio[:30], *SHORT)
    marketdim("universe", "remove", "removed")
    store("desk", desk[known], "--follow", *QUICK, listed=members(desk))
    returns = np.log(prices(20, 7)).diff().round(6)[140 : LAST + 1]
    store("returns", returns[: FIRST - 139], "--returns", "log", "--variance-threshold", 0.8, *SHORT)
    store("portfolio", portfolio[100 : FIRST + 1], *SHORT, listed="\n".join(["ticker", *portfolio]))
    store("grown", grown[80:150], *SHORT, listed=members(grown, starts=dict.fromkeys(grown.columns[45:], DAYS[GROWS])))
    Path("watchlist.csv").write_text("\n".join(["ticker", *watchlist.columns[:14]]))
    marketdim("universe", "add", "watchlist", "--members", "watchlist.csv", *SHORT)
    patch.setenv("MARKETDIM_START", str(DAYS[190]))
    marketdim("update", "--universe", "watchlist")
    patch.setenv("MARKETDIM_START", str(DAYS[FIRST]))
    marketdim("update", "--universe", "sp500")

    known = night(FIRST + 1)
    market.iloc[CORRECTED, 0] *= 1.08
    store("market", market[known])
    desk.iloc[CORRECTED, 1] *= 1.06
    desk[known].to_csv("desk.csv")
    marketdim("update")

    webhook.status = 503
    known = night(FIRST + 3)
    store("market", market[known], listed=members(market, ends={"S007": DAYS[CORRECTED - 2]}))
    Path("desk-members.csv").write_text(members(desk, ends={"S009": DAYS[CORRECTED - 2]}))
    desk[known].to_csv("desk.csv")
    Path("watchlist.csv").write_text("\n".join(["ticker", *watchlist.columns[1:]]))
    marketdim("universe", "set-members", "watchlist", "watchlist.csv", "--from", DAYS[CORRECTED])
    store("portfolio", portfolio[100 : FIRST + 4])
    marketdim("update")

    known = night(LAST)
    marketdim("update", "--universe", "desk", exits=1)  # its file is late
    desk[known].to_csv("desk.csv")
    store("market", market[known])
    store("returns", returns[-4:], "--returns", "log")
    store("portfolio", portfolio[100 : LAST + 1])
    marketdim("update")
    watchlist.to_csv("watchlist-prices.csv")
    desk.to_csv("desk.csv")
    return {name: Path(name).read_text() for name in ("desk.csv", "desk-members.csv", "watchlist-prices.csv")}


def next_values():
    """The headline on the day after LAST."""
    inputs = {
        "desk": ("desk.csv", "--members", "desk-members.csv"),
        "watchlist": ("watchlist-prices.csv", "--members", "watchlist.csv", "--window", 20),
    }
    only = "--series", "pca_variance", "--start", DAYS[-1]
    return {name: int(marketdim("rolling", *it, *only).stdout.split(",")[-1]) for name, it in inputs.items()}


def api_answers(settings, database):
    client, addresses = client_for(settings, database), ["/v1/universes"]
    moments = [f"as_of={evening(DAYS[row]) + timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}" for row in (FIRST, FIRST + 1)]
    for name, rows in ASKED.items():
        paths = ["status?", "runs?", "forecast?", f"forecast?origin={DAYS[FIRST - 6]}", "dimension/latest/explain?"]
        for as_of in ("", *moments):
            paths.append(f"dimension?series=pca_variance,twonn,{CONTEXT}&{as_of}")
            for day in ("latest", *(DAYS[row] for row in rows)):
                paths += [f"dimension/{day}{part}?{as_of}" for part in ("", "/spectrum", "/revisions")]
        addresses += [f"/v1/{path}&universe={name}".replace("?&", "?").replace("&&", "&") for path in paths]
    responses = {address: client.get(address) for address in addresses}
    return {address: response.json() for address, response in responses.items() if response.is_success}


def exports():
    found = {}
    for name in ASKED:
        for options in ("", f" --series {CONTEXT}"):
            command = f"export --universe {name}{options}"
            found[command] = marketdim(*command.split()).stdout
    return found


def record(postgres):
    """The database, and what goes with it. `postgres` is None for SQLite."""
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as patch,
        FakeYahoo(folder) as yahoo,
        Receiver() as webhook,
        Receiver() as index_list,
    ):
        patch.chdir(folder)
        url = postgres.new_database() if postgres else "sqlite:///marketdim.db"
        own = {"DATABASE_URL": url, "WEBHOOK_URL": webhook.url, "MEMBERS_URL": index_list.url}
        own |= {"YAHOO_RATE": "5000", "WORKERS": "1", "DEVICE": "cpu"}
        for name, value in (yahoo.environment() | {f"MARKETDIM_{key}": it for key, it in own.items()}).items():
            patch.setenv(name, value)
        files = live_through_a_week(patch, yahoo, webhook, index_list)
        settings = load_settings()
        with closing(open_database(settings)) as database:
            with database.write() as connection:
                follow = connection.scalar(sa.text("SELECT CAST(follow AS TEXT) FROM universes WHERE name = 'desk'"))
                neutral = follow.replace(str(Path.cwd()), FOLLOWED)
                connection.exec_driver_sql(f"UPDATE universes SET follow = '{neutral}' WHERE name = 'desk'")
                waiting = connection.scalars(sa.text("SELECT id FROM alerts WHERE delivered_at IS NULL")).all()
            answers = {
                "now": calendar.now().isoformat(),
                "start": os.environ["MARKETDIM_START"],
                "followed_folder": FOLLOWED,
                "files": files,
                "next_date": str(DAYS[-1]),
                "next_values": next_values(),
                "delivered": [each["id"] for each in webhook.posts],
                "undelivered": waiting,
                "exports": exports(),
                "api": api_answers(settings, database),
            }
        content = dumped(postgres, url) if postgres else compacted("marketdim.db")
        assert answers["delivered"] and answers["undelivered"]
        assert folder.encode() not in content and folder not in json.dumps(answers)
        return content, answers


def dumped(postgres, url):
    """Plain statements, without the settings and psql commands that differ between versions."""
    pg_dump = (postgres.programs / "pg_ctl").resolve().with_name("pg_dump")
    command = [pg_dump, "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.check_output(command).splitlines(keepends=True)
    return b"".join(each for each in lines if not each.startswith((b"--", b"\\", b"SET ", b"SELECT pg_catalog.set_c")))


def compacted(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("VACUUM")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Path(path).read_bytes()


if __name__ == "__main__":
    assert Path(calendar.__file__).parents[1] != TARGET.parents[2], "Put a checkout of a5fceaa on PYTHONPATH."
    assert not any(name.startswith("MARKETDIM_") for name in os.environ), "Unset your own settings."
    with Postgres() as server:
        for kind, suffix, postgres in (("sqlite", "db", None), ("postgresql", "sql", server)):
            content, answers = record(postgres)
            (TARGET / f"{kind}.{suffix}.xz").write_bytes(lzma.compress(content))
            (TARGET / f"{kind}.json.xz").write_bytes(lzma.compress(json.dumps(answers).encode()))
