"""A trade is no crisis, and a sector is a universe of its own."""

import numpy as np
import pandas as pd
import pytest

import marketdim
from marketdim.analysis import context
from marketdim.errors import MarketdimError
from tests.markets import made_up_prices

STANDING = list(context.STANDING)


def quiet_market(days, stocks):
    random = np.random.default_rng(2)
    steps = 0.01 * (0.5 * random.normal(size=(days, 1)) + random.normal(size=(days, stocks)))
    return pd.DataFrame(50 * np.exp(steps.cumsum(axis=0)), pd.bdate_range("2015-01-01", periods=days)).add_prefix("S")


def snapshots(books):
    rows = [(day, *position) for day, book in books.items() for position in book.items()]
    return pd.DataFrame(rows, columns=["date", "ticker", "weight"])


@pytest.fixture(scope="module")
def cut():
    """Prices, the day on which 30 names are cut to 12, and the two books."""
    prices = quiet_market(330, 30)
    return prices, prices.index[290], dict.fromkeys(prices, 1), dict.fromkeys(prices.columns[:12], 1)


def test_each_book_is_judged_as_if_it_had_always_been_held(cut):
    prices, day, before, after = cut
    names = ["fast_dimension", "bets", *STANDING]
    table = marketdim.rolling(prices, names, holdings=snapshots({prices.index[100]: before, day: after}))
    old, new = (marketdim.rolling(prices, names, holdings=book) for book in (before, after))
    pd.testing.assert_frame_equal(table[prices.index[100] :], pd.concat([old[40:230], new[day:]]), check_dtype=False)
    assert table["fast_dimension"][day] < old["fast_dimension"].min()
    assert table["regime"][day] != "stressed"


def test_a_dated_history_of_members_is_judged_against_what_it_published(cut):
    prices, day, *_ = cut
    members = pd.DataFrame({"ticker": prices.columns, "end_date": [None] * 12 + [day] * 18})
    assert marketdim.rolling(prices, STANDING, members=members, start=day)["fast_percentile"][day] < 1


def test_a_real_crisis_on_the_day_of_a_trade_is_still_seen(cut):
    prices, day, before, after = cut
    crashed = prices.mul(np.where(prices.index < day, 1, 0.9), axis=0)
    table = marketdim.rolling(crashed, "regime", holdings=snapshots({prices.index[0]: before, day: after}), start=day)
    assert table["regime"][day] == "stressed"


def test_only_the_past_that_matters_is_computed_and_it_changes_nothing():
    prices = quiet_market(1700, 6)
    first, second = dict.fromkeys(prices, 1), dict(zip(prices, [3, -1, 2, 1, 1, 2], strict=True))
    day = prices.index[1680]
    table = marketdim.rolling(prices, STANDING, holdings=snapshots({prices.index[1600]: first, day: second}), start=day)
    pd.testing.assert_frame_equal(table, marketdim.rolling(prices, STANDING, holdings=second)[day:])
    assert (table["history_days"] == context.LOOKBACK).all()


def test_a_new_listing_shortens_the_past_of_a_book_that_holds_much_of_it(cut):
    prices, day, before, after = cut
    prices = prices.assign(NEW=prices["S29"].where(prices.index >= prices.index[200]) * prices["S28"])
    holdings = snapshots({prices.index[0]: before, day: {**after, "NEW": 4}})
    row = marketdim.rolling(prices, STANDING, holdings=holdings, start=day).loc[day]
    assert row["history_days"] == 37 and pd.isna(row["regime"])


@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_sector_has_the_values_of_a_universe_of_its_own(is_weighted):
    prices = made_up_prices(days=200, stocks=19)
    sectors = ["Energy"] * 7 + ["Utilities"] * 5 + [None] * 5 + ["Tiny"] * 2
    rows = pd.DataFrame({"ticker": prices.columns, "sector": sectors, "weight": np.linspace(-1, 3.1, 19)})
    keyword, rows = ("holdings", rows) if is_weighted else ("members", rows.drop(columns="weight"))
    names = ["pca_variance", "fast_dimension", "bets", "volatility", "percentile", *STANDING]
    table = marketdim.rolling(prices, names, by="sector", start="2024-09-03", **{keyword: rows})
    assert table["sector"][:4].tolist() == ["Energy", "Tiny", "Unknown", "Utilities"]
    assert table[table["sector"] == "Tiny"][names].isna().all(axis=None)
    for sector, own in rows.fillna("Unknown")[:17].groupby("sector"):
        alone = marketdim.rolling(prices, names, start="2024-09-03", **{keyword: own})
        pd.testing.assert_frame_equal(table[table["sector"] == sector][names], alone, check_dtype=False)


def test_a_sector_of_a_market_is_screened_as_a_market():
    prices = made_up_prices(days=62, stocks=60)
    prices["S000"] *= np.exp(0.3 * (np.arange(62) % 2))
    rows = pd.DataFrame({"ticker": prices.columns, "sector": ["Small"] * 8 + ["Large"] * 52})
    table = marketdim.rolling(prices, "effective_rank", members=rows, by="sector").query("sector == 'Small'")
    alone = marketdim.rolling(prices.iloc[:, 1:8], "effective_rank")
    assert table["effective_rank"].tolist() == alone["effective_rank"].tolist()


def test_sectors_must_be_known():
    with pytest.raises(MarketdimError, match="column called `sector`"):
        marketdim.rolling(made_up_prices(), "bets", by="sector")


def test_sectors_that_are_all_too_small_are_named_as_the_cause():
    prices = made_up_prices(days=70, stocks=4)
    members = pd.DataFrame({"ticker": prices.columns, "sector": ["Banks", "Banks", "Energy", "Energy"]})
    with pytest.raises(MarketdimError, match="No sector has the 3 stocks"):
        marketdim.rolling(prices, "fast_dimension", members=members, by="sector")
