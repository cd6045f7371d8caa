import io

import pandas as pd
import pytest
import yfinance

import marketdim
from tests.feed import closes
from tests.markets import made_up_prices

PRICES = made_up_prices(days=70, stocks=5)
SERIES = ["pca_variance", "effective_rank", "volatility"]


@pytest.fixture
def download(yahoo, tmp_path):
    """One stock splits and one pays a large dividend, so that only the adjusted closes give the true returns."""
    yfinance.set_tz_cache_location(str(tmp_path))
    day = f"{PRICES.index[40]:%Y-%m-%d}"
    traded = PRICES.copy()
    traded.loc[day:, ["S000", "S001"]] *= [0.25, 0.9]
    events = {"S000": {"splits": {day: 4}}, "S001": {"dividends": {day: 0.1 * PRICES["S001"].iloc[39]}}}
    for ticker in traded:
        yahoo.add(ticker, closes(traded[ticker]), **events.get(ticker, {}))
    return lambda tickers, **options: yfinance.download(tickers, "2024-01-01", "2024-06-01", progress=False, **options)


def assert_true_values(table):
    pd.testing.assert_frame_equal(marketdim.rolling(table, SERIES), marketdim.rolling(PRICES, SERIES), rtol=1e-4)


@pytest.mark.parametrize("auto_adjust", [True, False])
@pytest.mark.parametrize("group_by", ["column", "ticker"])
@pytest.mark.parametrize("actions", [True, False])
def test_a_download_gives_the_true_values_even_with_a_failed_symbol(download, auto_adjust, group_by, actions):
    options = {"auto_adjust": auto_adjust, "group_by": group_by, "actions": actions}
    assert_true_values(download(list(PRICES), **options))
    table = download([*PRICES, "GONE"], **options)
    before = table.copy()
    assert_true_values(table)
    pd.testing.assert_frame_equal(table, before)


def test_a_download_may_be_reshaped_or_saved(download):
    table = download(list(PRICES), ignore_tz=False)
    assert_true_values(table)
    assert_true_values(table["Close"])
    assert_true_values(table.reset_index())
    assert_true_values(pd.read_csv(io.StringIO(table.to_csv()), header=[0, 1], index_col=0))


def test_one_stocks_bars_are_not_taken_for_five_stocks(download):
    with pytest.raises(marketdim.MarketdimError, match="needs one for each ticker"):
        marketdim.rolling(download("S000", multi_level_index=False))
    with pytest.raises(marketdim.MarketdimError, match="At least 3 stocks"):
        marketdim.rolling(download("S000"))
