"""Which stocks made a day's effect on the count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats

CANDIDATES, SHOWN = 10, 5


@dataclass(frozen=True)
class Mover:
    ticker: str
    simple_return: float
    effect: float  # on the unrounded count, against a day on which the stock had moved as the typical one did


def movers(
    table: Floats,
    row: int,
    returns: Floats,
    scales: Floats | None,
    tickers: Sequence[str],
    count: Callable[[Floats], float],
) -> list[Mover]:
    """Of the day in `row` of a screened table, whose log `returns` (stocks,) are NaN where they were not used."""
    if np.isnan(returns).all():
        return []
    excess = np.nan_to_num(returns - np.nanmedian(returns)) * (1 if scales is None else scales)
    actual, found = count(table), []
    for stock in np.argsort(-np.abs(excess), kind="stable")[:CANDIDATES]:
        if excess[stock]:
            ordinary = table.copy()
            ordinary[row, stock] -= excess[stock]
            found.append(Mover(tickers[stock], float(np.expm1(returns[stock])), actual - count(ordinary)))
    return sorted(found, key=lambda mover: -abs(mover.effect))[:SHOWN]
