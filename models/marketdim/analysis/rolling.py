"""A history's series, date by date: what there is to compute, and the table that the results make."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from marketdim.analysis import context
from marketdim.analysis.own_past import Compute, Rows, judged_rows, with_context
from marketdim.analysis.summary import Summary
from marketdim.arrays import Days, Mask
from marketdim.data.history import check_history, without_strays
from marketdim.data.holdings import has_weights, periods
from marketdim.data.membership import Members, Spell
from marketdim.data.panel import Panel
from marketdim.data.screen import MIN_STOCKS, for_holdings, with_kind
from marketdim.data.timeline import Timeline, about_resumptions, lay_out
from marketdim.errors import MarketdimError
from marketdim.method import Method
from marketdim.registry import estimators_for, parse_series
from marketdim.wording import option

log = logging.getLogger(__name__)

Columns = dict[str, list[Any]]

UNKNOWN_SECTOR = "Unknown"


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
    if spells and has_weights(spells):
        method = for_holdings(method)
        _check_start(min(spell.start or date.min for spell in spells), panel.days, method.window)
    check_history(panel, spells, method.window)
    timeline = lay_out(panel, spells, method.window)
    if not len(timeline.windows):
        raise MarketdimError(
            f"The history is too short for a window of {method.window} returns: on {len(timeline.holes)} of its "
            f"{len(panel.days)} dates, too many stocks lack a price or repeat their last."
        )
    return Study(panel, members, with_kind(method, timeline.windows.members), timeline)


def _check_start(first: date, days: Days, window: int) -> None:
    """An export often has the day of its download on each row."""
    fix = "Without their date, holdings apply to all history."
    if np.datetime64(first) > days[-1]:
        raise MarketdimError(f"The holdings begin on {first}, after the last price, of {days[-1]}. {fix}")
    if np.datetime64(first) > days[min(window, len(days) - 1)]:
        log.info("The holdings begin on %s, so earlier dates have no values. %s", first, fix)


def column_names(series: str | Iterable[str]) -> tuple[str, ...]:
    return parse_series(series, also=context.COLUMNS)


def roll(
    whole: Study, names: tuple[str, ...], start: date | None, end: date | None, compute: Compute
) -> tuple[Columns, Summary]:
    summary = Summary()
    rows = _rows(whole, names, _wanted(whole.timeline, start, end), compute, summary)
    summary.check_some_value()
    return {"date": list(rows), **{name: [row.get(name) for row in rows.values()] for name in names}}, summary


def roll_by_sector(
    whole: Study, names: tuple[str, ...], start: date | None, end: date | None, compute: Compute
) -> tuple[Columns, Summary]:
    """Each sector has the values of a universe of its own, of the same kind."""
    if not whole.members or not whole.members.sectors:
        raise MarketdimError(f"{option('by', 'sector')} needs members or holdings with a column called `sector`.")
    days, summary, rows = whole.timeline.windows.days[_wanted(whole.timeline, start, end)], Summary(), []
    sectors = by_sector(whole.members.spells, whole.members.sectors)
    if all(len({spell.ticker for spell in spells}) < MIN_STOCKS for spells in sectors.values()):
        raise MarketdimError(f"No sector has the {MIN_STOCKS} stocks that a value needs.")
    for sector, spells in sectors.items():
        timeline = lay_out(whole.panel, spells, whole.method.window)
        part = replace(whole, members=Members(spells, {}), timeline=timeline)
        found = _rows(part, names, np.isin(timeline.windows.days, days), compute, summary)
        rows += [{"date": day, "sector": sector, **found.get(day, {})} for day in days.tolist()]
    summary.check_some_value()
    rows.sort(key=lambda row: row["date"])
    return {name: [row.get(name) for row in rows] for name in ("date", "sector", *names)}, summary


def by_sector(spells: Iterable[Spell], sectors: Mapping[str, str | None]) -> dict[str, list[Spell]]:
    found = defaultdict(list)
    for spell in spells:
        found[sectors.get(spell.ticker) or UNKNOWN_SECTOR].append(spell)
    return dict(sorted(found.items()))


def _rows(whole: Study, names: tuple[str, ...], wanted: Mask, compute: Compute, summary: Summary) -> Rows:
    """Context is judged on the whole history, so it may need earlier dates."""
    if not wanted.any():
        return {}
    windows, judged = whole.timeline.windows, context.series_behind(names)
    judged += ("fast_dimension",) * bool(judged)
    results = list(compute(windows.select(wanted), whole.method, estimators_for(names + judged)))
    for result in results:
        summary.add(result, names)
    rows = {each.day: each.values for each in sorted(results, key=lambda each: each.day)}
    if judged:
        earlier = windows.select(slice(wanted.argmax()))
        results += compute(earlier, whole.method, estimators_for(judged)) if len(earlier) else []
        rows |= {day: row for day, row in with_context(results).items() if day in rows}
    spells = whole.members.spells if whole.members else []
    if (standing := [name for name in names if name in context.STANDING]) and has_weights(spells):
        for period in periods(spells):
            days = [day for day in rows if day in period and rows[day]]
            if period.start and days:
                held = lay_out(whole.panel, list(period.held), whole.method.window).windows
                own = judged_rows(held, whole.method, standing, days[0], days[-1], compute)
                rows |= {day: rows[day] | own.get(day, dict.fromkeys(standing)) for day in days}
    return rows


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
