"""Whether a date's values are unusual, judged from the values up to it alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketdim.arrays import Floats, Ints, Mask
from marketdim.registry import HEADLINE

LOOKBACK = 1260  # five years
MIN_VALUES = 126
MIN_MEMBERS = 5
STRESS_STARTS, STRESS_ENDS = 12, 20  # percentiles
CALM_STARTS, CALM_ENDS = 75, 50
SUDDEN_FALL, USUAL_DAYS = 0.25, 60  # a value this far below its recent mean has fallen suddenly
STARTS_AFTER_FALL = 18

CHANGES = {"change_1d": 1, "change_5d": 5, "change_20d": 20}
PERCENTILES = {
    "fast_percentile": "fast_dimension",
    "residual_percentile": "residual_dimension",
    "bets_percentile": "bets",
}
STANDING = ("regime", *PERCENTILES, "history_days")  # judged against the holdings' own past
COLUMNS = ("percentile", "z_score", *CHANGES, *STANDING)

Values = Mapping[str, Any]  # one date's, by series


def series_behind(columns: Sequence[str]) -> tuple[str, ...]:
    """The series that any context columns among `columns` are judged from."""
    of_standing = (PERCENTILES.get(name, "fast_dimension") for name in columns if name in STANDING)
    return (*of_standing, *(HEADLINE for name in columns if name in COLUMNS and name not in STANDING))


def context(values: Sequence[Values], members: Sequence[int]) -> list[dict[str, Any]]:
    """The COLUMNS for each date that has values, oldest first; None where one is undefined."""
    if not values:
        return []
    columns = _standing(values, members)
    if HEADLINE in values[-1]:
        columns = _of_headline(np.array([each[HEADLINE] for each in values], dtype=np.int64)) | columns
    if predates_fast_dimension(values):
        columns["regime"] = _first_regimes(values, members)
    return [
        dict.fromkeys(COLUMNS) | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]


def predates_fast_dimension(values: Sequence[Values]) -> bool:
    """Whether these were stored before that series existed, and it has yet to be filled in for nearly all."""
    return sum(HEADLINE in each and "fast_dimension" not in each for each in values) * 100 > len(values)


def _standing(values: Sequence[Values], members: Sequence[int]) -> dict[str, list[Any]]:
    columns = fast_standing([each.get("fast_dimension") for each in values], members)
    return columns | {
        name: _or_none(_percentiles(np.array([each.get(of) for each in values], float))[0].round(2))
        for name, of in PERCENTILES.items()
        if name not in columns
    }


def fast_standing(fast_dimensions: Sequence[float | None], members: Sequence[int]) -> dict[str, list[Any]]:
    """The columns that follow from `fast_dimension` alone."""
    fast, seen = _percentiles(values := np.array(fast_dimensions, float))
    is_defined = (seen >= MIN_VALUES) & (np.array(members) >= MIN_MEMBERS)
    starts = fast <= np.where(_has_fallen(values), STARTS_AFTER_FALL, STRESS_STARTS)
    return {
        "regime": _regimes(fast, is_defined, starts, fast <= STRESS_ENDS),
        "fast_percentile": _or_none(fast.round(2)),
        "history_days": [count or None for count in seen.tolist()],
    }


def _first_regimes(values: Sequence[Values], members: Sequence[int]) -> list[str | None]:
    """As format 1 showed them, for `as_of`: on the headline, in at 15 and out at 25, from 40 members."""
    percentiles, seen = _percentiles(np.array([each[HEADLINE] for each in values], float))
    return _regimes(percentiles, (seen >= MIN_VALUES) & (np.array(members) >= 40), percentiles <= 15, percentiles < 25)


def _has_fallen(values: Floats) -> Mask:
    known, has_fallen = np.flatnonzero(~np.isnan(values)), np.zeros(len(values), dtype=bool)
    if len(known) > USUAL_DAYS:
        usual = sliding_window_view(values[known[:-1]], USUAL_DAYS).mean(axis=1)
        has_fallen[known[USUAL_DAYS:]] = values[known[USUAL_DAYS:]] <= (1 - SUDDEN_FALL) * usual
    return has_fallen


def _of_headline(counts: Ints) -> dict[str, list[Any]]:
    percentiles, seen = _percentiles(counts.astype(float))
    total = _trailing_sum(counts)
    spread = seen * _trailing_sum(counts**2) - total**2  # in integers, so that a constant series gives exactly 0
    deviation = np.sqrt(spread / np.maximum(seen * (seen - 1), 1))
    return {
        "percentile": percentiles.round(2).tolist(),
        "z_score": _or_none(((counts - total / seen) / np.where(spread > 0, deviation, np.nan)).round(3)),
        **{
            name: [None] * min(lag, len(counts)) + (counts[lag:] - counts[:-lag]).tolist()
            for name, lag in CHANGES.items()
        },
    }


def _trailing_sum(values: Ints) -> Ints:
    sums = np.cumsum(values)
    sums[LOOKBACK:] -= sums[:-LOOKBACK].copy()
    return sums


def _percentiles(values: Floats) -> tuple[Floats, Ints]:
    """Of each value among the last LOOKBACK known ones, itself included, and how many those are. Ties count half."""
    known = ~np.isnan(values)
    percentiles, seen = np.full(len(values), np.nan), np.minimum(known.cumsum(), LOOKBACK) * known
    if known.any():
        ranks = np.unique(values[known], return_inverse=True)[1]  # small integers compare quickest
        span = min(LOOKBACK, len(ranks))
        padded = np.r_[np.full(span - 1, len(ranks)), ranks].astype(np.min_scalar_type(len(ranks)))
        past, today = sliding_window_view(padded, span), padded[span - 1 :, None]
        halves = (past < today).sum(axis=1, dtype=np.int16) + (past <= today).sum(axis=1, dtype=np.int16)
        percentiles[known] = 50.0 * halves / seen[known]
    return percentiles, seen


def _regimes(percentiles: Floats, defined: Mask, stress_starts: Mask, stress_lasts: Mask) -> list[str | None]:
    """Each regime ends further in than it starts, so that a value on the border does not flicker."""
    regimes: list[str | None] = []
    regime = None
    columns = percentiles, defined, stress_starts, stress_lasts
    for percentile, is_defined, starts, lasts in zip(*(each.tolist() for each in columns), strict=True):
        if not is_defined:
            regime = None
        elif starts or (regime == "stressed" and lasts):
            regime = "stressed"
        elif percentile >= CALM_STARTS or (regime == "calm" and percentile > CALM_ENDS):
            regime = "calm"
        else:
            regime = "normal"
        regimes.append(regime)
    return regimes


def is_decisive(percentile: float) -> bool:
    """Whether it settles the regime, whatever that was the day before."""
    return not (STRESS_STARTS <= percentile <= STRESS_ENDS or CALM_ENDS <= percentile <= CALM_STARTS)


def _or_none(values: Floats) -> list[float | None]:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
