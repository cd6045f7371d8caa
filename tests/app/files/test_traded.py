"""Quantities are valued at the prices of their day, and never at back-adjusted ones."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
import time_machine

from app.files.holdings import read_holdings
from app.files.options import ReadOptions
from app.files.traded import NoTradedPriceError, traded_in
from marketdim.errors import MarketdimError
from tests.data import data_file

DAY = "2024-01-31"
SHARES = pd.Series({"BRK.B": 500, "LOW": 30, "NA": -4, "TRUE": 100})


@pytest.fixture
def weights(write, tmp_path):
    def weights(columns, holdings=None, **options):
        """Of SHARES on DAY, with a long table of prices that has these columns."""
        long = pd.concat({name: table.stack() for name, table in columns.items()}, axis=1)
        long.rename_axis(["Date", "Ticker"]).to_csv(tmp_path / "prices.csv")
        text = holdings or "date,ticker,shares\n" + "".join(f"{DAY},{key},{it}\n" for key, it in SHARES.items())
        traded = traded_in([tmp_path / "prices.csv"], ReadOptions(**options))
        return {it.ticker: it.weight for it in read_holdings(write(text), ReadOptions(), traded).spells}

    return weights


def expected(prices):
    return pytest.approx((SHARES * prices / (SHARES * prices).abs().sum()).to_dict())


def adjusted(prices):
    return prices * [0.97, 0.81, 0.93, 0.99]


def test_the_close_beside_the_adjusted_one(weights, prices):
    assert weights({"Adj Close": adjusted(prices), "Close": prices}) == expected(prices.loc[DAY])


def test_a_column_that_is_never_adjusted(weights, prices):
    assert weights({"PRC": prices / 3}) == expected(prices.loc[DAY])


def test_the_day_is_the_titles_or_else_the_last(weights, prices):
    columns, rows = {"Adj Close": adjusted(prices), "Close": prices}, SHARES.to_csv(header=False)
    assert weights(columns, f"Symbol,Qty\n{rows}") == expected(prices.iloc[-1])
    assert weights(columns, f"Positions as of 01/21/2024\nSymbol,Qty\n{rows}") == expected(prices.loc["2024-01-19"])


def test_closes_that_show_a_split_were_traded(weights, prices):
    before = np.where(prices.index < "2024-02-05", 3, 1)[:, None] ** np.array([0, 1, 0, 0])
    prices["NA"] += 0.005  # an exchange with finer ticks
    assert weights({"Adj Close": prices, "Close": prices * before}) == expected((prices * before).loc[DAY])


def test_converted_closes_have_no_ticks_to_go_by(weights, prices):
    assert weights({"Adj Close": adjusted(prices), "Close": prices * 1.0873}) == expected(prices.loc[DAY])


@pytest.mark.parametrize("split", [2, 3, 4, 0.1])
def test_closes_from_which_a_later_split_was_taken_out_are_refused(weights, prices, split):
    """As Yahoo gives them, even under the heading Close."""
    prices = pd.concat([prices, prices.shift(45, "D"), prices.shift(90, "D")])
    closes = prices.copy()
    closes.loc[:"2024-02-05", "LOW"] = (prices["LOW"] * min(split, 1)).round(2) / split
    with pytest.raises(MarketdimError, match=r"'LOW' has closes that are no whole ticks.*back-adjusted.*weights"):
        weights({"Adj Close": adjusted(closes), "Close": closes})


@pytest.mark.parametrize("heading", ["Adj Close", "Close"])
def test_one_kind_of_close_counts_only_while_it_is_new(weights, prices, heading):
    with pytest.raises(MarketdimError, match=r"no unadjusted close.*back-adjusted"):
        weights({heading: prices})
    with time_machine.travel("2024-02-01"):
        assert weights({heading: prices}) == expected(prices.loc[DAY])


def test_what_cannot_be_valued_is_named(weights, prices):
    columns = {"Adj Close": adjusted(prices), "Close": prices}
    with pytest.raises(MarketdimError, match="no price of 'GONE'"):
        weights(columns, "ticker,shares\nLOW,1\nGONE,1\n")
    with pytest.raises(MarketdimError, match="mixed currencies"):
        weights(columns, "ticker,shares\nLOW,1\nSHEL.L,1\n")
    with pytest.raises(MarketdimError, match="hold returns"):
        weights(columns, returns="simple")


@pytest.mark.parametrize(
    ("name", "ticker", "day", "price"),
    [
        ("quandl_wiki.csv", "QUANDL_WIKI", "2000-01-04", 76.81),
        ("yahoo_legacy_descending.csv", "YAHOO_LEGACY_DESCENDING", "2016-04-03", 82.96),
        ("long_adj_close.csv", "BAC", "2020-12-08", 28.93),
        ("yahoo_download.csv", "YAHOO_DOWNLOAD", "2000-03-01", None),  # before splits of 112 for 1 in all
        ("yfinance_history_dividends.csv", "YFINANCE_HISTORY_DIVIDENDS", "2020-03-02", None),
        ("yfinance_wide_close.csv", "KO", "2020-03-02", None),
        ("stooq.csv", "STOOQ", "2020-04-01", None),
    ],
)
def test_real_downloads(name, ticker, day, price):
    traded, wanted = traded_in([data_file(f"formats/{name}")], ReadOptions()), [(ticker, date.fromisoformat(day))]
    if price:
        assert traded(wanted) == pytest.approx([price])
    else:
        with pytest.raises(NoTradedPriceError, match="back-adjusted"):
            traded(wanted)
