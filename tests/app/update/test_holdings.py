"""Holdings in the service: stored, followed, and judged against their own past."""

import io
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import marketdim as library
from app import calendar
from app.settings import load_settings
from app.storage.database import open_database
from marketdim.analysis.context import STANDING
from tests.feed import evening
from tests.markets import as_table, exported, import_prices, made_up_prices, marketdim
from tests.receiver import Receiver
from tests.serving import answer, client_for

pytestmark = pytest.mark.usefixtures("no_autoencoder")

PRICES = made_up_prices(days=200, stocks=24)
DATES = [day.date() for day in PRICES.index]
WINDOW = "--window", 20
SERIES = "--series", ",".join(("pca_variance", "fast_dimension", "bets", "volatility", "percentile", *STANDING))
WIDE = dict.fromkeys(PRICES.columns, 1.0)
NARROW = dict(zip(PRICES.columns, [5.0, 3.0, 2.0, -2.0, 1.0, 1.0], strict=False))


def book(*snapshots, name="book.csv"):
    """Each snapshot is weights, or a row of the prices with its weights."""
    if isinstance(snapshots[0], dict):
        rows = ["ticker,weight", *(f"{ticker},{weight}" for ticker, weight in snapshots[0].items())]
    else:
        rows = [f"{DATES[row]},{ticker},{it}" for row, weights in snapshots for ticker, it in weights.items()]
        rows.insert(0, "date,ticker,weight")
    Path(name).write_text("\n".join(rows) + "\n")
    return name


def rolled(*options):
    PRICES.to_parquet("all.parquet")
    return as_table(marketdim("rolling", "all.parquet", *WINDOW, *SERIES, *options).stdout)


def test_stored_holdings_give_what_rolling_gives_night_by_night(settings):
    holdings = "--holdings", book((0, WIDE), (170, NARROW), (199, WIDE))
    import_prices(PRICES[:198], "mine", *WINDOW, *holdings)
    import_prices(PRICES[197:])
    pd.testing.assert_frame_equal(exported("mine", *SERIES), rolled(*holdings))
    marketdim("verify", DATES[180], "--universe", "mine")


@pytest.mark.parametrize("option", ["--holdings", "--members"])
def test_a_change_is_judged_against_its_own_past_and_can_be_undone(option, database):
    import_prices(PRICES, "mine", *WINDOW, option, book(WIDE))
    before, moment = exported("mine", *SERIES), calendar.now()
    given = [option] * (option == "--holdings")
    marketdim("universe", "set-members", "mine", *given, book(NARROW), "--from", DATES[180])
    marketdim("update", "--universe", "mine")
    after, always = exported("mine", *SERIES), rolled(option, "book.csv")
    pd.testing.assert_frame_equal(after[-20:][list(STANDING)], always[-20:][list(STANDING)])
    pd.testing.assert_frame_equal(after[:-20], before[:-20])
    assert after["percentile"].iloc[-20] < 1 < after["fast_percentile"].iloc[-20]

    with client_for(load_settings(), database, "mine") as client:
        assert answer(client, "/v1/dimension/latest")["context"]["fast_percentile"] == after.fast_percentile.iloc[-1]
        then = answer(client, "/v1/dimension/latest", as_of=moment.isoformat())["context"]
        assert then["fast_percentile"] == before.fast_percentile.iloc[-1]
        assert answer(client, "/v1/universes", universe="mine")[0]["has_holdings"] == (option == "--holdings")
    marketdim("undo", pd.read_csv(io.StringIO(marketdim("changes").stdout))["id"].max())
    pd.testing.assert_frame_equal(exported("mine", *SERIES), before)


def test_a_correction_from_before_a_stock_was_bought_reaches_its_standing():
    holdings = "--holdings", book((0, dict.fromkeys(PRICES.columns[10:], 1)), (180, NARROW))
    wrong = PRICES.copy()
    wrong.iloc[60, 0] *= 1.3
    import_prices(wrong, "mine", *WINDOW, *holdings)
    assert not exported("mine", *SERIES).equals(rolled(*holdings))
    import_prices(PRICES[59:62])
    pd.testing.assert_frame_equal(exported("mine", *SERIES), rolled(*holdings))


@pytest.mark.parametrize("is_dated", [False, True])
def test_a_followed_file_with_only_the_newest_snapshot_keeps_the_past(is_dated, monkeypatch):
    first, second = NARROW, NARROW | {"S000": 1.0}
    monkeypatch.setattr(calendar, "now", lambda: evening(DATES[198]))
    import_prices(PRICES[:199], "mine", *WINDOW, "--follow", "--holdings", book((0, first) if is_dated else first))
    PRICES.to_parquet("prices.parquet")
    book((199, second) if is_dated else second)
    monkeypatch.setattr(calendar, "now", lambda: evening(DATES[199]))
    marketdim("update", "--universe", "mine")
    expected = rolled("--holdings", book((0, first), (199, second), name="both.csv"))
    pd.testing.assert_frame_equal(exported("mine", *SERIES), expected)
    assert "follows" in marketdim("export", "--universe", "mine", "-o", "book.csv", exits=1).stderr


@pytest.mark.parametrize("has_crash", [False, True])
def test_only_the_market_raises_a_regime_alert(has_crash, monkeypatch):
    """Three of the new holdings have lately moved as one, so they are stressed on the day on which they are bought."""
    prices, shocks = PRICES.copy(), np.random.default_rng(0).normal(0, 0.08, 10)
    prices.iloc[-10:, -3:] *= np.exp(shocks.cumsum())[:, None]
    prices.iloc[-1] *= 0.85 if has_crash else 1
    old, new = dict.fromkeys(prices.columns[:12], 1), dict.fromkeys(prices.columns[-6:], 1)
    with Receiver() as receiver:
        monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", receiver.url)
        import_prices(prices[:-1], "mine", *WINDOW, "--holdings", book(old))
        import_prices(prices[-2:], "mine", "--holdings", book(new))
    regimes = exported("mine", "--series", "regime")["regime"]
    assert regimes.iloc[-2] != regimes.iloc[-1] == "stressed"
    assert [post["kind"] for post in receiver.posts] == ["regime"] * has_crash


def test_a_market_takes_no_holdings_and_nothing_changes():
    import_prices(PRICES[:40], "mine", *WINDOW, "--kind", "market")
    log = marketdim("changes").stdout
    assert "a market has no" in marketdim("universe", "set-members", "mine", "--holdings", book(NARROW), exits=1).stderr
    assert "a market has no" in import_prices(PRICES[:50], "mine", "--holdings", "book.csv", exits=1).stderr
    assert "not both" in import_prices(PRICES, "new", "--holdings", "book.csv", "--members", "book.csv", exits=2).stderr
    assert marketdim("changes").stdout == log


def test_a_portfolio_on_a_markets_prices_has_the_librarys_positions():
    import_prices(PRICES[:40], "index", *WINDOW, "--kind", "market")
    marketdim("universe", "add", "mine", "--prices-from", "index", "--holdings", book(NARROW))
    marketdim("update", "--universe", "mine")
    for day in (None, DATES[30]):
        found = marketdim("positions", "--universe", "mine", *(("--date", day) if day else ())).stdout
        expected = library.positions(PRICES[:40], NARROW, day, window=20)
        expected = expected if "ticker" in expected else expected.reset_index()
        pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(found)), expected, check_dtype=False)
    late = marketdim("positions", "--universe", "mine", "--date", DATES[39] + timedelta(30), exits=1)
    assert str(DATES[39]) in late.stderr


def test_holdings_priced_from_yahoo(feed):
    marketdim("universe", "add", "mine", "--holdings", book(NARROW), *WINDOW)
    feed.night(100)
    expected = library.rolling(feed.prices[:101], ["bets", "volatility"], holdings=NARROW, window=20)
    np.testing.assert_allclose(feed.published()[["bets", "volatility"]][-20:], expected[-20:], rtol=1e-3)
    with client_for(load_settings(), open_database(load_settings()), "mine") as client:
        tried = pd.DataFrame(client.post("/v1/portfolio", json={"weights": NARROW}).json()["history"])
    assert tried["fast_percentile"].tolist() == exported("mine", *SERIES)["fast_percentile"].tolist()
