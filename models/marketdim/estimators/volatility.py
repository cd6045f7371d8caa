"""The annualised standard deviation of the equal-weighted return."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Days
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

TRADING_DAYS = 252
_SLOWER = np.array([52, 26, 12, 4, 1])  # rows a year


@dataclass(eq=False)
class Volatility(Estimator):
    name = "volatility"
    series = (Series(name, "The annualised volatility of the equal-weighted return.", "fraction a year"),)
    needs_days = True

    def measure(self, stack: Stack) -> list[Estimate]:
        if stack.preparation.standardize:
            return [Estimate({"volatility": None}, reason="standardized returns have no scale") for _ in stack.tables]
        rates = [TRADING_DAYS] * len(stack.tables) if stack.dates is None else map(_rows_a_year, stack.dates)
        return [
            Estimate({"volatility": float(table.mean(axis=1).std(ddof=1)) * math.sqrt(rate)})
            for table, rate in zip(stack.tables, rates, strict=True)
        ]


def _rows_a_year(dates: Days) -> int:
    """Users' files may be weekly or monthly, or hold only assets that trade every day."""
    gaps = np.sort(np.diff(dates).astype(int))
    if (usual_gap := gaps[len(gaps) // 2]) > 4:
        return int(_SLOWER[np.abs(np.log(_SLOWER * usual_gap / 365)).argmin()])
    return 365 if np.is_busday(dates, weekmask="Sat").mean() > 0.1 else TRADING_DAYS
