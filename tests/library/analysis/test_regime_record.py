import pandas as pd
import pytest

import marketdim
from tests.data import data_file
from tests.reference.regime import long_panel, record


@pytest.fixture(autouse=True)
def _needs_real_prices():
    data_file("sp500_early.parquet")


def test_the_regime_is_on_time_and_seldom_stressed():
    found = record(marketdim.rolling(long_panel(), "regime")["regime"] == "stressed")
    assert (len(found.lags), found.on_time >= 13) == (15, True)
    assert found.stressed <= 0.25
    assert found.caught >= 0.8
    assert found.entries <= 2.5


def test_the_known_crises_are_stressed_and_2017_is_not():
    prices, members = pd.read_parquet(data_file("sp500_clean.parquet")), pd.read_csv(data_file("members.csv"))
    stressed = marketdim.rolling(prices, "regime", members=members)["regime"] == "stressed"
    assert stressed["2008-10":"2008-10"].all()
    assert stressed["2011-08-08":"2011-08-31"].all()
    assert stressed["2015-08-24":"2015-08-31"].all()
    assert not stressed["2017":"2017"].any()
