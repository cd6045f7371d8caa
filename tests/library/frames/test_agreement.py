"""The library, `rolling` and `export` give the same values."""

import pandas as pd
import pytest

import marketdim as library
from marketdim.analysis.context import COLUMNS
from marketdim.registry import HEADLINE, nightly_series
from tests.data import data_file
from tests.markets import as_table, exported, made_up_prices, marketdim


def as_written(table):
    return as_table(table.to_csv())


def assert_all_agree(path, names, members=None):
    listed, series = ("--members", members) if members else (), ("--series", ",".join(names))
    ours = as_written(library.rolling(pd.read_parquet(path), names, members=members and pd.read_csv(members)))
    assert ours.notna().any().all()
    marketdim("import", path, "--universe", "mine", *listed)
    for table in as_table(marketdim("rolling", path, *listed, *series).stdout), exported("mine", *series):
        pd.testing.assert_frame_equal(table, ours, check_exact=True, check_dtype=False)


def test_on_simulated_prices(no_autoencoder):
    prices = made_up_prices(days=220, stocks=55)
    prices.iloc[100:103, 0] = prices.iloc[:90, 1] = None
    prices.to_parquet("prices.parquet")
    members = pd.DataFrame({"ticker": prices.columns, "start_date": None, "end_date": None})
    members.loc[2, "start_date"] = members.loc[3, "end_date"] = "2024-08-01"
    members.to_csv("members.csv", index=False)
    assert_all_agree("prices.parquet", [*nightly_series(), *COLUMNS], "members.csv")


def test_on_the_clean_panel(no_autoencoder):
    pd.read_parquet(data_file("sp500_clean.parquet")).loc["2008":"2008"].to_parquet("prices.parquet")
    assert_all_agree("prices.parquet", [*nightly_series(), *COLUMNS], data_file("members.csv"))


@pytest.mark.parametrize("names", [["percentile", "regime"], [HEADLINE, *COLUMNS]])
def test_context_is_judged_on_the_dates_before_the_start_too(names):
    prices = made_up_prices(days=220, stocks=55)
    prices.to_parquet("prices.parquet")
    start = f"{prices.index[-10]:%Y-%m-%d}"
    expected = as_written(library.rolling(prices, names)[-10:])
    assert expected.notna().all(axis=None)
    command = marketdim("rolling", "prices.parquet", "--series", ",".join(names), "--start", start)
    pd.testing.assert_frame_equal(as_table(command.stdout), expected, check_exact=True, check_dtype=False)
    pd.testing.assert_frame_equal(
        as_written(library.rolling(prices, names, start=start)), expected, check_exact=True, check_dtype=False
    )
