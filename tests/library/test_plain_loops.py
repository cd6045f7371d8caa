import numpy as np
import pandas as pd
import pytest

import marketdim
from tests.reference.loops import numpy_counts, pandas_portfolio, untidy_prices


@pytest.mark.parametrize(("stocks", "window"), [(30, 60), (300, 20), (300, 60), (100, 250)])
def test_a_markets_headline_is_that_of_a_numpy_loop(stocks, window):
    prices = untidy_prices(window + 150, stocks)
    prices.iloc[window + 50 :, 1] /= 100
    ours = marketdim.rolling(prices, "pca_variance", window=window, kind="market")
    assert ours["pca_variance"].tolist() == numpy_counts(prices, window)["pca_variance"].tolist()


@pytest.mark.parametrize("stocks", [12, 80])
def test_a_portfolios_series_are_those_of_a_pandas_loop(stocks):
    prices = untidy_prices(100, stocks, leavers=False)
    weights = pd.Series(np.linspace(-0.31, 1, stocks), prices.columns)
    expected = pandas_portfolio(prices, weights, 60)
    ours = marketdim.rolling(prices, list(expected), holdings=weights.to_dict())
    np.testing.assert_allclose(ours, expected, rtol=1e-5)
