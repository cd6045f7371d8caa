"""What an undisturbed run gives, and how far rounding may move it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from marketdim.registry import SERIES
from tests.feed import Feed
from tests.markets import as_table, marketdim

NOISE = 2e-6  # of Yahoo's adjusted closes, from one call to the next
# Wide shakes soon reach all that the noise can, unless they swap several nearest neighbours where it swaps one.
SHAKES = [5 * NOISE] * 12 + [NOISE, 2 * NOISE] * 30


class Reference:
    """The values of `rolling` on a file of the true prices, with no feed and no database."""

    def __init__(self, prices: pd.DataFrame, *options: object) -> None:
        self._prices, self._options = prices.dropna(how="all"), options

    @cached_property
    def values(self) -> pd.DataFrame:
        return self._rolling(self._prices)

    def check(self, actual: pd.DataFrame) -> int:
        """Returns how many counts differ by 1.

        A value may differ only where the reference itself gets there once its prices' last digits are shaken. For a
        count, that means that it is within rounding of its threshold.
        """
        expected = self.values
        assert list(actual.index) == list(expected.index), f"other dates: {set(actual.index) ^ set(expected.index)}"
        assert actual.isna().equals(expected.isna()), "other values are missing"
        counts = [name for name in expected if name not in SERIES or SERIES[name].is_count]
        apart = (actual[counts] - expected[counts]).abs()
        assert not (far := apart > 1).any(axis=None), f"counts differ by over 1: {_cells(far)}"
        low, high, slack = expected, expected, 1e-4 * expected.abs()
        shaken = self._shaken(list(expected.columns[((actual - expected).abs() > slack).any()]))
        while (outside := (actual < low - slack) | (actual > high + slack)).any(axis=None):
            other = next(shaken, None)
            assert other is not None, f"values differ by more than rounding: {_cells(outside)}"
            low, high = np.fmin(low, other), np.fmax(high, other)
        return int((apart == 1).sum(axis=None).sum())

    def _shaken(self, series: list[str]) -> Iterator[pd.DataFrame]:
        """Each shake goes both ways. A price that repeats the one before still does."""
        repeats = self._prices == self._prices.ffill().shift()
        random = np.random.default_rng(0)
        for shake in (random.uniform(-size, size, self._prices.shape) for size in SHAKES):
            for factors in (1 + shake, 1 - shake):
                prices = (self._prices * factors).mask(repeats).ffill().where(self._prices.notna())
                yield self.values.assign(**self._rolling(prices, "--series", ",".join(series)))

    def _rolling(self, prices: pd.DataFrame, *others: str) -> pd.DataFrame:
        prices.to_parquet("truth.parquet")
        options = "--members", "members.csv", "--window", Feed.WINDOW, *self._options, *others
        return as_table(marketdim("rolling", "truth.parquet", *options).stdout)


def _cells(flags: pd.DataFrame) -> list[tuple[str, str]]:
    return [(flags.index[row], flags.columns[column]) for row, column in np.argwhere(flags)[:5]]
