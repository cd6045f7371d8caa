"""The publication that answers for a date, or the reason why there is none."""

from bisect import bisect_right
from datetime import date

import sqlalchemy as sa

from app import calendar
from app.queries.snapshots import Snapshot
from app.sources import source_of
from app.storage.days import Standing, day_range, load_days, nearest_days_without_hole
from app.storage.publications import Publication
from marketdim.errors import MarketdimError


class NoValueError(MarketdimError):
    def __init__(self, code: str, detail: str, previous_trading_day: date | None = None) -> None:
        super().__init__(detail)
        self.code, self.previous_trading_day = code, previous_trading_day


def look_up(snapshot: Snapshot, day: date | None, fallback: bool = False) -> Publication | date:
    """`day` is None for the latest. A date comes back where nothing is published for it; `absence` says why."""
    history = snapshot.history
    if day is None or fallback:
        if position := bisect_right(history.valued, day or date.max):
            return history.by_date[history.valued[position - 1]]
        if day is None:
            if not history.dates or history.unsettled_from:
                raise NoValueError("pending", snapshot.stale_reason or "There is no value yet.")
            day = history.dates[-1]
    if publication := history.by_date.get(day):
        if publication.state == "published":
            return publication
        raise NoValueError("insufficient_data", f"{day} has no value: {publication.reason}.")
    return day


def absence(connection: sa.Connection, snapshot: Snapshot, day: date, live_start: date) -> NoValueError:
    universe, source = snapshot.universe, source_of(snapshot.universe)
    finished = calendar.last_finished_session(snapshot.as_of or calendar.now())
    stored = load_days(connection, universe, day, day)
    if stored and not (snapshot.as_of and day > finished):
        return _unpublished(connection, snapshot, stored[0])

    span = day_range(connection, universe)
    if span is None and source.has_own_calendar:
        return NoValueError("out_of_range", f"The universe {universe.name!r} has no full window of prices yet.")
    first, last = span or (live_start, date.min)
    if first < day < last and not stored and source.has_own_calendar:
        previous, _ = nearest_days_without_hole(connection, universe, day)
        return _closed(day, previous, "This universe has no prices for {}, so it counts as closed.")
    if source.is_live(universe):
        last = finished if snapshot.as_of else max(last, finished)
    if first <= day and not calendar.is_session(day) and calendar.session_before(day) <= last:
        return _closed(day, calendar.session_before(day))
    if first <= day <= last and source.is_live(universe):
        return NoValueError("pending", f"The prices for {day} have not been fetched yet.")
    return NoValueError("out_of_range", f"{day} lies outside this universe's history, from {first} to {last}.")


def _unpublished(connection: sa.Connection, snapshot: Snapshot, stored: Standing) -> NoValueError:
    day = stored.date
    if stored.state == "hole" and source_of(snapshot.universe).has_own_calendar:
        previous, following = nearest_days_without_hole(connection, snapshot.universe, day)
        if following:
            return _closed(day, previous, "Too many stocks have no new price on {}, so it counts as closed.")
    if snapshot.as_of:
        return NoValueError("pending", f"No value for {day} stood published at that moment.")
    return NoValueError("pending", f"{day} has no value yet: {stored.reason or 'it is waiting to be computed'}.")


def _closed(day: date, previous: date | None, why: str = "The market was closed on {}.") -> NoValueError:
    before = f" The previous trading day is {previous}." if previous else ""
    return NoValueError("market_closed", why.format(day) + before, previous)
