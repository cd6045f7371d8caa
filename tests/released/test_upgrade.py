"""Databases that a5fceaa wrote open whole, through every migration since. make.py says what is in them."""

import signal
import stat
import subprocess
import sys
from contextlib import closing
from datetime import date

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app import calendar
from app.storage.database import connect, open_database
from app.storage.members import load_sectors, load_spells
from app.storage.returns import load_panel
from app.storage.schema import metadata
from app.storage.universes import all_universes
from marketdim.data.membership import Spell
from migrations import HEAD
from tests.feed import evening, serve_prices
from tests.markets import as_table, exported, import_prices, made_up_prices, marketdim
from tests.receiver import Receiver
from tests.serving import answer, client_for

UNIVERSES = "sp500", "market", "desk", "returns", "portfolio", "grown", "watchlist"
REWORDED = {"summary", "driver"}  # of /explain, which now names a cause whenever the headline moves


def assert_holds(new, old, where):
    """Later releases may add fields, and nothing else."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for key in old.keys() - REWORDED:
            assert_holds(new[key], old[key], f"{where} {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, each in enumerate(old):
            assert_holds(new[index], each, f"{where} {index}")
    elif isinstance(old, float):  # what is worked out on request rounds differently on other machines
        assert new == pytest.approx(old, rel=1e-5, abs=1e-9), where
    else:
        assert new == old, where


def rows_of(connection, tables):
    order = {table: list(table.primary_key) or list(table.columns) for table in tables}
    return {
        each.name: [row._asdict() for row in connection.execute(each.select().order_by(*order[each]))]
        for each in tables
    }


def recorded_export(released, name):
    return as_table(released["exports"][f"export --universe {name}"])


def test_every_row_of_every_table_is_kept(released, settings):
    old, new = sa.MetaData(), sa.MetaData()
    with closing(connect(settings, create=False)) as database, database.read() as connection:
        old.reflect(connection, only=lambda name, _: name != "alembic_version")
        before = rows_of(connection, old.sorted_tables)
    assert [name for name, rows in before.items() if not rows] == ["failures"]
    for universe in before["universes"]:
        del universe["review_from"], universe["alerted_regime"]  # no record, but notes for the next run
    moved = {name: before.pop(name) for name in ("returns", "memberships", "stocks")}
    sources = [(each.pop("source"), each.pop("from_prices")) for each in before["universes"]]
    before["deliveries"] = [
        {"alert_id": each["id"], **{name: each.pop(name) for name in ("attempts", "claimed_until", "delivered_at")}}
        for each in before["alerts"]
    ]
    with closing(open_database(settings)) as database, database.read() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == HEAD
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        new.reflect(connection)
        after = rows_of(connection, new.sorted_tables)
        assert_holds(after, before, "table")
        universes = all_universes(connection)
        assert [(each.source, each.prices.from_prices) for each in universes] == sources
        for each in universes:
            own = {name: [row for row in rows if row["universe_id"] == each.id] for name, rows in moved.items()}
            assert_inputs_kept(connection, each, **own)
            stocks = [row.copy() for row in after["stocks"] if row["price_set_id"] == each.prices.id]
            assert_holds(own["stocks"], [row for row in stocks if row.pop("price_set_id")], "stocks")


def assert_inputs_kept(connection, universe, returns, memberships, stocks):
    spells = {Spell(row["ticker"], row["start_date"], row["end_date"]) for row in memberships}
    assert set(load_spells(connection, universe) or ()) == spells
    assert load_sectors(connection, universe) == {row["ticker"]: row["sector"] for row in stocks if row["sector"]}
    days = np.array([row["date"] for row in returns], "datetime64[D]")
    panel = load_panel(connection, universe.prices).aligned(days, [row["ticker"] for row in stocks])
    for row, moves in zip(returns, panel.moves, strict=True):
        stored = np.frombuffer(row["log_returns"], "<f4")
        np.testing.assert_array_equal(moves, np.pad(stored, (0, len(moves) - len(stored)), constant_values=np.nan))


def test_every_export_is_the_same(released):
    for command, text in released["exports"].items():
        old, new = as_table(text), as_table(marketdim(*command.split()).stdout)
        pd.testing.assert_frame_equal(new[old.columns], old, check_exact=True, obj=command)


def test_every_answer_of_the_api_is_the_same(released, settings, database):
    client = client_for(settings, database)
    for address, old in released["api"].items():
        assert_holds(answer(client, address), old, address)


@pytest.mark.usefixtures("no_autoencoder")
def test_the_stored_returns_give_the_published_values(released):
    for name in UNIVERSES:
        marketdim("verify", recorded_export(released, name).index[-1], "--universe", name)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_autoencoders_values_are_verified_too(released):
    day = recorded_export(released, "desk").index[-1]
    assert "autoencoder_variance" in marketdim("verify", day, "--universe", "desk").stdout


@pytest.mark.usefixtures("no_autoencoder")
def test_the_alerts_that_were_waiting_are_delivered_once(released, settings, database, monkeypatch):
    with Receiver() as webhook:
        monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", webhook.url)
        for _ in range(2):
            marketdim("update", "--universe", "returns")
    assert sorted(each["id"] for each in webhook.posts) == sorted(released["undelivered"])
    alerts = answer(client_for(settings, database), "/v1/alerts")["alerts"]
    states = {each["id"]: [it["state"] for it in each["deliveries"]] for each in alerts}
    assert states == {name: ["delivered"] for name in released["undelivered"] + released["delivered"]}
    assert "<h1>" in marketdim("report").stdout


@pytest.mark.usefixtures("no_autoencoder")
@pytest.mark.parametrize("name", ["desk", "watchlist"])
def test_a_live_universe_takes_a_new_day_and_keeps_its_past(released, yahoo, monkeypatch, name):
    serve_prices(yahoo, pd.read_csv("watchlist-prices.csv", index_col="date", parse_dates=True))
    monkeypatch.setattr(calendar, "now", lambda: evening(date.fromisoformat(released["next_date"])))
    marketdim("update", "--universe", name)
    expected = recorded_export(released, name).pca_variance.to_dict()
    assert exported(name).pca_variance.to_dict() == expected | {released["next_date"]: released["next_values"][name]}
    marketdim("verify", released["next_date"], "--universe", name)


@pytest.mark.usefixtures("no_autoencoder")
@pytest.mark.parametrize("name", ["portfolio", "grown"])
def test_whatever_an_update_revises_the_earlier_answers_stay_on_record(released, settings, database, monkeypatch, name):
    """Their halving and their outlier are what a change of the screen would judge anew."""
    monkeypatch.setattr(calendar, "now", lambda: evening(date.fromisoformat(released["next_date"])))
    marketdim("update", "--universe", name)
    client = client_for(settings, database)
    then = answer(client, "/v1/dimension", universe=name, series="pca_variance", as_of=released["now"])
    assert {row["date"]: row["pca_variance"] for row in then} == recorded_export(released, name).pca_variance.to_dict()
    marketdim("verify", {"portfolio": "2024-08-07", "grown": "2024-07-02"}[name], "--universe", name)


@pytest.mark.usefixtures("no_autoencoder")
def test_a_new_universe_joins_the_old_ones(released):
    import_prices(made_up_prices(days=65))
    assert len(exported()) == 5
    assert [line.split(",")[0] for line in marketdim("universe", "list").stdout.splitlines()[1:]] == [
        *UNIVERSES,
        "mine",
    ]


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_it_is_closed_to_others_and_its_followed_files_are_guarded(released, settings):
    (settings.home / "marketdim.db").chmod(0o644)
    assert "'desk' follows" in marketdim("export", "-o", "desk.csv", exits=1).stderr
    marketdim("export", "-o", "out.csv")
    assert {stat.S_IMODE(path.stat().st_mode) for path in settings.home.iterdir()} == {0o600}


@pytest.mark.usefixtures("no_autoencoder")
def test_a_revision_whose_inputs_were_overwritten_says_so(released, settings, database):
    day = recorded_export(released, "market").index[-12]
    revisions = answer(client_for(settings, database), f"/v1/dimension/{day}/revisions", universe="market")
    assert [each["inputs_kept"] for each in revisions] == [False, False, True]
    assert "overwrote" in marketdim("verify", day, "--universe", "market", "--revision", 1, exits=1).stderr
    assert "cannot be undone" in marketdim("undo", revisions[-1]["last_change"], exits=1).stderr


@pytest.mark.usefixtures("no_autoencoder")
def test_two_yahoo_universes_that_disagree_lose_nothing(released, settings, yahoo, monkeypatch):
    """The index gets another return for one of the watchlist's stocks, and Yahoo has dropped the others' past."""
    with closing(connect(settings, create=False)) as database, database.write() as connection:
        which = "position = 100 AND universe_id = (SELECT id FROM universes WHERE name = 'sp500')"
        connection.exec_driver_sql(f"UPDATE stocks SET ticker = 'S003' WHERE {which}")
    prices = pd.read_csv("watchlist-prices.csv", index_col="date", parse_dates=True)
    serve_prices(yahoo, prices.drop(columns="S003").iloc[-3:])
    monkeypatch.setattr(calendar, "now", lambda: evening(date.fromisoformat(released["next_date"])))
    marketdim("update", "--universe", "watchlist")
    with closing(open_database(settings)) as database:
        with database.read() as connection:
            assert len({each.prices for each in all_universes(connection) if each.source == "yahoo"}) == 1
        client, table = client_for(settings, database), recorded_export(released, "watchlist")
        for address, old in released["api"].items():
            if "as_of" in address and "watchlist" in address:
                assert_holds(answer(client, address), old, address)
        day = table.index[-1]
        *_, old, new = answer(client, f"/v1/dimension/{day}/revisions", universe="watchlist")
    assert (new["changed_stocks"], new["assets"]) == (["S003"], old["assets"])
    assert exported("watchlist").index.tolist() == [*table.index, released["next_date"]]
    for each in (old, new):
        marketdim("verify", day, "--universe", "watchlist", "--revision", each["revision"])


KILLED_AT = """
import os, signal, sys
import sqlalchemy as sa
from app.settings import load_settings
from app.storage.database import open_database

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if sys.argv[1] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

open_database(load_settings())
"""


@pytest.mark.usefixtures("no_autoencoder")
def test_a_kill_during_the_migration_leaves_a_database_that_opens(released):
    for statement in ("DROP TABLE stocks", "INSERT INTO log_returns", "DROP TABLE returns"):
        assert subprocess.run([sys.executable, "-c", KILLED_AT, statement]).returncode == -signal.SIGKILL
    expected = recorded_export(released, "desk")
    assert exported("desk").pca_variance.equals(expected.pca_variance)
    assert "DIFFERS" not in marketdim("verify", expected.index[-1], "--universe", "desk").stdout
