"""Whether a value of the headline is unusual, judged from the values up to it alone."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketdim.arrays import Floats, Ints

LOOKBACK = 1260  # five years
MIN_VALUES = 126
MIN_MEMBERS = 40  # with fewer, the count has too few levels to tell a crisis by
STRESS_STARTS, STRESS_ENDS = 15, 25
CALM_STARTS, CALM_ENDS = 75, 50
CHANGES = {"change_1d": 1, "change_5d": 5, "change_20d": 20}
COLUMNS = ("percentile", "z_score", *CHANGES, "regime")


def context(headline: Ints, members: Ints) -> dict[str, list[Any]]:
    """The COLUMNS for a series of counts (dates,), oldest first; None where one is undefined."""
    if not len(headline):
        return {name: [] for name in COLUMNS}
    counts = headline.astype(np.int64)
    seen = np.minimum(np.arange(1, len(counts) + 1), LOOKBACK)
    percentile = _percentiles(counts, seen)
    total = _trailing_sum(counts)
    spread = seen * _trailing_sum(counts**2) - total**2  # in integers, so that a constant series gives exactly 0
    deviation = np.sqrt(spread / np.maximum(seen * (seen - 1), 1))
    z_score = (counts - total / seen) / np.where(spread > 0, deviation, 1)
    return {
        "percentile": percentile.round(2).tolist(),
        "z_score": [z if varies else None for z, varies in zip(z_score.round(3).tolist(), spread, strict=True)],
        **{
            name: [None] * min(lag, len(counts)) + (counts[lag:] - counts[:-lag]).tolist()
            for name, lag in CHANGES.items()
        },
        "regime": _regimes(percentile.tolist(), ((seen >= MIN_VALUES) & (members >= MIN_MEMBERS)).tolist()),
    }


def _trailing_sum(values: Ints) -> Ints:
    sums = np.cumsum(values)
    sums[LOOKBACK:] -= sums[:-LOOKBACK].copy()
    return sums


def _percentiles(counts: Ints, seen: Ints) -> Floats:
    """Ties count half."""
    padded = np.r_[np.full(LOOKBACK - 1, np.iinfo(np.int16).max), counts].astype(np.int16)
    past, today = sliding_window_view(padded, LOOKBACK), padded[LOOKBACK - 1 :, None]
    halves = (past < today).sum(axis=1, dtype=np.int16) + (past <= today).sum(axis=1, dtype=np.int16)
    return 50.0 * halves / seen


def _regimes(percentiles: list[float], defined: list[bool]) -> list[str | None]:
    """Each regime ends further in than it starts, so that a count on the border does not flicker."""
    regimes: list[str | None] = []
    regime = None
    for percentile, is_defined in zip(percentiles, defined, strict=True):
        if not is_defined:
            regime = None
        elif percentile <= STRESS_STARTS or (regime == "stressed" and percentile < STRESS_ENDS):
            regime = "stressed"
        elif percentile >= CALM_STARTS or (regime == "calm" and percentile > CALM_ENDS):
            regime = "calm"
        else:
            regime = "normal"
        regimes.append(regime)
    return regimes
