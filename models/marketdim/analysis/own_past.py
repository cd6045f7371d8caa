"""A date's standing as if its holdings had always been held, so that a trade does not look like a crisis."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any

import numpy as np

from marketdim.analysis import context
from marketdim.data.windows import Windows
from marketdim.method import Method
from marketdim.registry import estimators_for
from marketdim.results import WindowResult

Compute = Callable[[Windows, Method, tuple[str, ...]], Iterable[WindowResult]]  # each window's result, in any order
Rows = dict[date, dict[str, Any]]

_WARM_UP = 30  # dates, in which the regime almost always comes to depend on no earlier one


def with_context(results: Iterable[WindowResult]) -> Rows:
    """The values and context of the dates that have values, oldest first."""
    valued = sorted((each for each in results if each.estimates), key=lambda each: each.day)
    values = [each.values for each in valued]
    judged = context.context(values, [len(each.used) + len(each.excluded) for each in valued])
    return {each.day: own | row for each, own, row in zip(valued, values, judged, strict=True)}


def judged_rows(
    windows: Windows, method: Method, columns: Sequence[str], first: date, last: date, compute: Compute
) -> Rows:
    """The series and STANDING columns from `first` to `last`, computing no more of the past than they depend on."""
    estimators = estimators_for((*columns, *context.series_behind(columns), "fast_dimension"))
    judging = estimators_for((*context.series_behind(columns), "fast_dimension"))
    start, stop = windows.days.searchsorted([np.datetime64(first), np.datetime64(last) + 1]).tolist()
    results = list(compute(windows.select(slice(start, stop)), method, estimators)) if start < stop else []
    rows, more = with_context(results), context.LOOKBACK + _WARM_UP
    while rows and start and not _is_settled(rows, first):
        results += compute(windows.select(slice(max(start - more, 0), start)), method, judging)
        rows, start, more = with_context(results), max(start - more, 0), context.LOOKBACK // 4
    return {day: {name: row.get(name) for name in columns} for day, row in rows.items() if day >= first}


def _is_settled(rows: Rows, first: date) -> bool:
    """Whether still earlier dates would change nothing from `first` on."""
    known = list(rows.values())[context.LOOKBACK - 1 : bisect_left(list(rows), first) + 1]
    return any(row["fast_percentile"] is not None and context.is_decisive(row["fast_percentile"]) for row in known)
