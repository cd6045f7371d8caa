"""A history's series, date by date: what there is to compute, and the table that the results make."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from marketdim.analysis import context
from marketdim.analysis.summary import Summary
from marketdim.arrays import Mask
from marketdim.data.history import check_history, without_strays
from marketdim.data.membership import Members
from marketdim.data.panel import Panel
from marketdim.data.screen import with_kind
from marketdim.data.timeline import Timeline, about_resumptions, lay_out
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.registry import HEADLINE, estimators_for, parse_series
from marketdim.results import WindowResult
from marketdim.wording import option

log = logging.getLogger(__name__)

Columns = dict[str, list[Any]]
Compute = Callable[[Windows, Method, tuple[str, ...]], Iterable[WindowResult]]  # each window's result, in any order


@dataclass(frozen=True)
class Study:
    """A user's whole history, checked and laid out."""

    panel: Panel
    members: Members | None
    method: Method  # with its kind
    timeline: Timeline


def study(panel: Panel, members: Members | None, method: Method) -> Study:
    panel = without_strays(panel, date.today() + timedelta(days=1))
    members = members and members.spelled_as(panel.tickers)
    spells = members.spells if members else None
    check_history(panel, spells, method.window)
    timeline = lay_out(panel, spells, method.window)
    if not len(timeline.windows):
        raise MarketdimError(
            f"The history is too short for a window of {method.window} returns: on {len(timeline.holes)} of its "
            f"{len(panel.days)} dates, too many stocks lack a price or repeat their last."
        )
    return Study(panel, members, with_kind(method, timeline.windows.members), timeline)


def column_names(series: str | Iterable[str]) -> tuple[str, ...]:
    return parse_series(series, also=context.COLUMNS)


def roll(
    whole: Study, names: tuple[str, ...], start: date | None, end: date | None, compute: Compute
) -> tuple[Columns, Summary]:
    """Context is judged on the whole history, so it may need dates before `start`."""
    windows, wanted = whole.timeline.windows, _wanted(whole.timeline, start, end)
    judged = (HEADLINE,) if set(names) & set(context.COLUMNS) else ()
    values: dict[date, dict[str, Any]] = {}
    members: dict[date, int] = {}
    summary = Summary()
    earlier = np.arange(len(wanted)) < wanted.argmax()
    for which, series in ((wanted, names + judged), (earlier, judged)):
        if not series or not which.any():
            continue
        for result in compute(windows.select(which), whole.method, estimators_for(series)):
            values[result.day], members[result.day] = result.values, len(result.used) + len(result.excluded)
            if which is wanted:
                summary.add(result, names)
        summary.check_some_value()
    if judged:
        valued = [day for day in sorted(values) if values[day].get(HEADLINE) is not None]
        found = context.context(
            np.array([values[it][HEADLINE] for it in valued]), np.array([*map(members.get, valued)])
        )
        for name, column in found.items():
            for day, value in zip(valued, column, strict=True):
                values[day][name] = value
    days = windows.days[wanted].tolist()
    return {"date": days, **{name: [values[day].get(name) for day in days] for name in names}}, summary


def _wanted(timeline: Timeline, start: date | None, end: date | None) -> Mask:
    days = timeline.windows.days
    if start and end and start > end:
        raise MarketdimError(f"{option('start')} {start} is after {option('end')} {end}.")
    first, last = np.datetime64(start or date.min), np.datetime64(end or date.max)
    wanted = (days >= first) & (days <= last)
    if not wanted.any():
        raise MarketdimError(
            f"No date with a full window lies between {option('start')} and {option('end')}. "
            f"There are such dates from {days[0]} to {days[-1]}."
        )
    holes = timeline.holes[(timeline.holes >= max(first, days[0])) & (timeline.holes <= last)]
    if len(holes):
        log.info("No row for %d dates on which many stocks have no new price, the last %s.", len(holes), holes[-1])
    if len(timeline.resumptions):
        log.warning("%s", about_resumptions(timeline.resumptions.tolist()))
    return wanted
