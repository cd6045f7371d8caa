"""The annualised standard deviation of the equal-weighted log return, or of the holdings' simple return."""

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
    series = (
        Series(
            name,
            "The annualised volatility of the equal-weighted return, or of the holdings' per unit of gross value.",
            "fraction a year",
        ),
    )
    needs_days = True

    def measure(self, stack: Stack) -> list[Estimate]:
        if stack.preparation.standardize:
            return [Estimate({"volatility": None}, reason="standardized returns have no scale") for _ in stack.tables]
        rates = [TRADING_DAYS] * len(stack.tables) if stack.dates is None else map(_rows_a_year, stack.dates)
        returns = (
            it.table.mean(axis=1) if it.weights is None else it.simple_returns @ it.weights for it in stack.screened
        )
        return [
            Estimate({"volatility": float(each.std(ddof=1)) * math.sqrt(rate)})
            for each, rate in zip(returns, rates, strict=True)
        ]


def _rows_a_year(dates: Days) -> int:
    """Users' files may be weekly or monthly, or hold only assets that trade every day."""
    gaps = np.sort(np.diff(dates).astype(int))
    if (usual_gap := gaps[len(gaps) // 2]) > 4:
        return int(_SLOWER[np.abs(np.log(_SLOWER * usual_gap / 365)).argmin()])
    return 365 if np.is_busday(dates, weekmask="Sat").mean() > 0.1 else TRADING_DAYS
