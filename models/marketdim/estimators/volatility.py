"""The annualised standard deviation of the equal-weighted log return, or of the holdings' simple return."""

from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Days, Ints
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

TRADING_DAYS = 252
_SLOWER = np.array([52, 26, 12, 4, 1])  # rows a year
_SATURDAY = 2  # days are counted from a Thursday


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
            return [Estimate({"volatility": None}, reason="standardized returns have no scale") for _ in stack.members]
        returns = [
            stack.tables[index].mean(axis=1) if window.weights is None else window.joint_returns
            for index, window in enumerate(stack.screened)
        ]
        rates = TRADING_DAYS if stack.dates is None else _rows_a_year(np.array(stack.dates))
        return [Estimate({"volatility": each}) for each in (np.std(returns, axis=1, ddof=1) * np.sqrt(rates)).tolist()]


def _rows_a_year(dates: Days) -> Ints:
    """From (windows, rows). Users' files may be weekly or monthly, or hold only assets that trade every day."""
    numbers = dates.astype(np.int64)
    gaps = np.sort(np.diff(numbers))
    usual_gaps = gaps[:, gaps.shape[1] // 2]
    slower = _SLOWER[np.abs(np.log(_SLOWER * usual_gaps[:, None] / 365)).argmin(axis=1)]
    daily = np.where((numbers % 7 == _SATURDAY).mean(axis=1) > 0.1, 365, TRADING_DAYS)
    return np.where(usual_gaps > 4, slower, daily)
