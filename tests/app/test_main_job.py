"""The built-in universe through real yfinance, the worker pool, the scheduler and the API."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from app import calendar
from app.settings import load_settings
from app.sources.sp500_history import built_in_history
from app.storage.database import open_database
from app.storage.returns import load_panel
from app.storage.universes import get_universe
from tests.data import data_file
from tests.feed import evening, moved_clock, serve_prices
from tests.markets import exported, made_up_prices, marketdim, publications, wait_for
from tests.postgres import free_port
from tests.processes import answer, running
from tests.receiver import Receiver

EVE, NIGHT = date(2018, 12, 28), date(2018, 12, 31)


def test_the_service_fills_an_empty_database_with_every_series(yahoo, monkeypatch, tmp_path):
    """On made-up prices, in a week in which the index did not change."""
    first, last = date(2018, 8, 6), date(2018, 8, 10)
    spells = built_in_history().spells
    tickers = sorted({each.ticker for each in spells if (each.start or date.min) <= last < (each.end or date.max)})
    prices = made_up_prices(days=130, stocks=len(tickers), first=date(2018, 3, 1)).set_axis(tickers, axis=1)
    serve_prices(yahoo, prices)
    monkeypatch.setenv("MARKETDIM_START", str(first))
    port = free_port()
    with running("serve", "--port", port, environment=moved_clock(tmp_path, evening(last))):
        wait_for(lambda: ((answer(port, "/v1/status") or {}).get("last_run") or {}).get("finished_at"), seconds=300)
        rows = wait_for(lambda: len(found := answer(port, "/v1/dimension")) == 5 and found)
        used = answer(port, "/v1/dimension/latest/spectrum")["stocks"]
    assert [row["date"] for row in rows] == calendar.sessions(first, last).astype(str).tolist()
    assert [name for row in rows for name, value in row.items() if value is None] == []
    assert "autoencoder_variance" in rows[-1] and len(used) > 0.98 * len(tickers)
    window = np.log(prices.loc[: str(last), used]).diff().iloc[-60:]
    variances = np.linalg.svd(window - window.mean(), compute_uv=False) ** 2
    assert rows[-1]["pca_variance"] == 1 + np.searchsorted(variances.cumsum() / variances.sum(), 0.9)


def test_the_nightly_run_gives_the_reference_values_on_the_clean_panel(yahoo, monkeypatch, no_autoencoder):
    """For the year of the crash."""
    expected = pd.read_csv(data_file("expected.csv"), index_col="date")[:"2008-12-31"]
    serve_prices(yahoo, pd.read_parquet(data_file("sp500_clean.parquet"))[:"2008"].astype(float))
    monkeypatch.setattr(calendar, "now", lambda: evening(date(2008, 12, 31)))
    marketdim("universe", "add", "clean", "--members", data_file("members.csv"))
    marketdim("update", "--universe", "clean")
    found, counts = exported("clean"), ["pca_variance", "pca_share", "pca_cumulative"]
    assert found.index.astype(str).tolist() == expected.index.tolist()
    np.testing.assert_array_equal(found[counts], expected[counts])


def test_a_backfill_then_a_scheduled_night_with_a_split_and_a_dividend(yahoo, monkeypatch, tmp_path):
    prices = pd.read_parquet(data_file("sp500_yahoo.parquet")).astype(float)
    serve_prices(yahoo, prices)
    port, database = free_port(), open_database(load_settings())
    with Receiver(data_file("constituents_current.csv").read_text()) as members:
        monkeypatch.setenv("MARKETDIM_MEMBERS_URL", members.url)
        with running("update", environment=moved_clock(tmp_path, evening(EVE))) as backfill:
            assert backfill.wait() == 0
        before = publications(database, "sp500")
        assert {each.revision for each in before} == {1}
        assert sorted({each.date for each in before}) == calendar.sessions(date(2008, 1, 1), EVE).tolist()

        yahoo.symbols["AAPL"][0][str(NIGHT)] /= 4
        yahoo.symbols["AAPL"][2][str(NIGHT)] = 4
        yahoo.symbols["KO"][0][str(NIGHT)] *= 0.97
        yahoo.symbols["KO"][1][str(NIGHT)] = 0.03 * prices["KO"].iloc[-2]
        # The day finishes at 16:30, after the catch-up at start-up has begun, so only the timed run can add it.
        clock = moved_clock(tmp_path, evening(NIGHT) - timedelta(hours=3, minutes=30, seconds=25))
        with running("serve", "--port", port, environment=clock | {"MARKETDIM_UPDATE_AT": "16:30:01"}):
            crash = wait_for(lambda: answer(port, "/v1/dimension/2011-08-08"))
            night = wait_for(lambda: answer(port, f"/v1/dimension/{NIGHT}"), seconds=300)
    assert 20 <= crash["dimension"] <= 27
    assert crash["context"]["change_5d"] <= -5
    assert (night["stale"], night["assets"]["coverage"] > 0.85) == (False, True)
    assert None not in night["estimates"].values()
    assert publications(database, "sp500")[:-1] == before
    with database.read() as connection:
        stored = load_panel(connection, get_universe(connection, "sp500").prices, NIGHT)
    moves = stored.aligned(stored.days, ["AAPL", "KO"]).moves[0]
    np.testing.assert_allclose(moves, np.log(prices[["AAPL", "KO"]]).diff().iloc[-1], atol=1e-6)
