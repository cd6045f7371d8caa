"""The publication that answers for a date, or the reason why there is none."""

from bisect import bisect_right
from datetime import date

import sqlalchemy as sa

from app import calendar
from app.api.problems import ProblemError
from app.api.service import Service
from app.api.snapshots import Snapshot
from app.storage.days import Day, day_range, load_days, nearest_days_without_hole
from app.storage.publications import Publication


async def find(service: Service, snapshot: Snapshot, day: date | None, fallback: bool = False) -> Publication:
    """`day` is None for the latest."""
    history = snapshot.history
    if day is None or fallback:
        if position := bisect_right(history.valued, day or date.max):
            return history.by_date[history.valued[position - 1]]
        if day is None:
            if not history.dates or history.unsettled_from:
                raise ProblemError("pending", snapshot.stale_reason or "There is no value yet.")
            day = history.dates[-1]
    if publication := history.by_date.get(day):
        if publication.state == "published":
            return publication
        raise ProblemError("insufficient_data", f"{day} has no value: {publication.reason}.")
    raise await service.read(lambda connection: _absence(connection, snapshot, day, service.settings.start))


def _absence(connection: sa.Connection, snapshot: Snapshot, day: date, live_start: date) -> ProblemError:
    universe = snapshot.universe
    finished = calendar.last_finished_session(snapshot.as_of or calendar.now())
    stored = load_days(connection, universe, day, day)
    if stored and not (snapshot.as_of and day > finished):
        return _unpublished(connection, snapshot, stored[0])

    span = day_range(connection, universe)
    if span is None and universe.source != "yahoo":
        return ProblemError("out_of_range", f"The universe {universe.name!r} has no full window of prices yet.")
    first, last = span or (live_start, date.min)
    if first < day < last and not stored and universe.source != "yahoo":
        previous, _ = nearest_days_without_hole(connection, universe, day)
        return _closed(day, previous, "This universe has no prices for {}, so it counts as closed.")
    if universe.is_live:
        last = finished if snapshot.as_of else max(last, finished)
    if first <= day and not calendar.is_session(day) and calendar.session_before(day) <= last:
        return _closed(day, calendar.session_before(day))
    if first <= day <= last and universe.is_live:
        return ProblemError("pending", f"The prices for {day} have not been fetched yet.")
    return ProblemError("out_of_range", f"{day} lies outside this universe's history, from {first} to {last}.")


def _unpublished(connection: sa.Connection, snapshot: Snapshot, stored: Day) -> ProblemError:
    day = stored.date
    if stored.state == "hole" and snapshot.universe.source != "yahoo":
        previous, following = nearest_days_without_hole(connection, snapshot.universe, day)
        if following:
            return _closed(day, previous, "Too many stocks have no new price on {}, so it counts as closed.")
    if snapshot.as_of:
        return ProblemError("pending", f"No value for {day} stood published at that moment.")
    return ProblemError("pending", f"{day} has no value yet: {stored.reason or 'it is waiting to be computed'}.")


def _closed(day: date, previous: date | None, why: str = "The market was closed on {}.") -> ProblemError:
    before = f" The previous trading day is {previous}." if previous else ""
    return ProblemError("market_closed", why.format(day) + before, previous)
