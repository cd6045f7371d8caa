"""Lags and technical indicators. Every row is computed from that row and earlier ones."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketdim.arrays import Floats

WARM_UP = 50  # rows until every indicator has its full span; before them the first value stands in


def lagged(series: Floats, count: int) -> Floats:
    """(rows, count) x(t), x(t − 1), …"""
    return sliding_window_view(np.pad(series, (count, 0), mode="edge"), count)[1:, ::-1]


def changes(levels: Floats) -> Floats:
    return np.diff(levels, axis=0, prepend=levels[:1])


def indicators(levels: Floats) -> Floats:
    """(rows, 14) The five families of Verleysen (2002), for one series. The changes of log prices are returns."""
    returns = changes(levels)
    earlier = lagged(returns, 41)
    return np.column_stack(
        [
            *(earlier[:, lag] for lag in (0, 10, 20, 40)),
            *(earlier[:, lag] - earlier[:, lag + 5] for lag in (0, 5)),
            *(_oscillator(levels, span) for span in (20, 40)),
            *(lagged(returns, span).mean(axis=1) for span in (10, 50)),
            *(levels - lagged(levels, span).mean(axis=1) for span in (10, 50)),
            *(_exponential_average(returns, span) for span in (10, 50)),
        ]
    )


def _oscillator(levels: Floats, span: int) -> Floats:
    """The stochastic oscillator K: where the level lies in its recent range, from −½ to ½."""
    recent = lagged(levels, span)
    low, high = recent.min(axis=1), recent.max(axis=1)
    return (levels - (low + high) / 2) / np.where(high > low, high - low, 1)


def _exponential_average(returns: Floats, span: int) -> Floats:
    weights = (1 - 2 / (span + 1)) ** np.arange(5 * span)
    return np.convolve(returns, weights / weights.sum())[: len(returns)]
