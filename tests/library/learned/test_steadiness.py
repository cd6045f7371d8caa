import numpy as np
import pytest

import marketdim
from tests.markets import made_up_prices


@pytest.mark.parametrize(("stocks", "window"), [(20, 20), (100, 60)])
def test_prices_in_single_precision_move_no_value_by_more_than_its_last_digit(stocks, window):
    prices = made_up_prices(400, stocks)
    exact, rounded = (
        marketdim.rolling(each, "learned_dimension", window=window) for each in (prices, prices.astype("float32"))
    )
    np.testing.assert_allclose(rounded, exact, rtol=0, atol=0.011)
