"""Whether a universe's newest value is the one that the calendar calls for, and if not, why."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import sqlalchemy as sa

from app import calendar
from app.sources import source_of
from app.storage.days import load_days
from app.storage.publications import load_publications, newest_value
from app.storage.runs import Run, recent_runs
from app.storage.universes import Universe

GRACE = timedelta(hours=1)  # for the nightly run to finish


@dataclass(frozen=True)
class Freshness:
    latest: date | None  # the newest date with a value
    expected: date | None  # None where no new values are expected
    stale: bool
    reason: str | None
    last_run: Run | None


def due_date(moment: datetime, update_at: time) -> date:
    """The trading day that should have a value by then."""
    return calendar.last_finished_session(calendar.last_update_time(moment - GRACE, update_at))


def freshness(connection: sa.Connection, universe: Universe, update_at: time) -> Freshness:
    newest = newest_value(connection, universe)
    latest = newest.date if newest else None
    last_run = next(iter(recent_runs(connection, universe, 1)), None)
    if not source_of(universe).is_live(universe):
        return Freshness(latest, None, False, None, last_run)
    expected = due_date(calendar.now(), update_at)
    if latest and latest >= expected:
        return Freshness(latest, expected, False, None, last_run)
    behind = f"The newest value is for {latest}, and {expected} is due." if latest else "There is no value yet."
    return Freshness(latest, expected, True, f"{behind} {_cause(connection, universe, expected, last_run)}", last_run)


def _cause(connection: sa.Connection, universe: Universe, expected: date, last_run: Run | None) -> str:
    if last_run is None:
        return "No update has run yet. `marketdim update` starts one, and so does the scheduler."
    if last_run.state == "running":
        return f"An update is running: {last_run.activity or 'starting'}."
    if last_run.state == "interrupted":
        return "The last update was interrupted."
    if last_run.state != "succeeded" and last_run.message:
        return last_run.message
    answers = load_publications(connection, universe, expected, expected)[-1:]
    reasons = [day.reason for day in load_days(connection, universe, expected, expected)] + [
        it.reason for it in answers
    ]
    if reason := next(filter(None, reasons), None):
        return f"That day has no value: {reason}."
    if universe.follow and calendar.last_finished_session(last_run.started_at) >= expected:
        return "The followed files do not hold that day yet."
    return f"No update has covered that day; the last one began at {last_run.started_at:%Y-%m-%d %H:%M} UTC."
