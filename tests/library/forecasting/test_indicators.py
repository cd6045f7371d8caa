import numpy as np
import pandas as pd

from marketdim.forecasting.indicators import indicators, lagged
from tests.reference.shapes import random_walk


def test_lags_run_from_the_newest_back():
    assert lagged(np.arange(4.0), 3).tolist() == [[0, 0, 0], [1, 0, 0], [2, 1, 0], [3, 2, 1]]


def test_indicators_match_pandas():
    levels = pd.Series(random_walk(500))
    returns = levels.diff()
    ranges = [(levels.rolling(span).min(), levels.rolling(span).max()) for span in (20, 40)]
    expected = [
        *(returns.shift(lag) for lag in (0, 10, 20, 40)),
        *(returns.diff(5).shift(lag) for lag in (0, 5)),
        *((levels - low) / (high - low) - 0.5 for low, high in ranges),
        *(returns.rolling(span).mean() for span in (10, 50)),
        *(levels - levels.rolling(span).mean() for span in (10, 50)),
        *(returns.ewm(span=span).mean() for span in (10, 50)),
    ]
    # The exponential averages stop after five spans, where the weights have fallen to e⁻¹⁰.
    np.testing.assert_allclose(indicators(levels.to_numpy())[300:], np.column_stack(expected)[300:], atol=1e-4)


def test_no_row_depends_on_a_later_one():
    levels = random_walk(300)
    np.testing.assert_allclose(indicators(levels[:120]), indicators(levels)[:120], atol=1e-14)
