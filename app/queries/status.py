"""The text of `marketdim status`."""

from collections.abc import Iterator
from datetime import time

import sqlalchemy as sa

from app import calendar
from app.queries.freshness import Freshness, freshness
from app.sources import source_of
from app.storage.days import days_without_window, first_unsettled_day
from app.storage.deliveries import Undelivered, undelivered_alerts
from app.storage.publications import newest_value
from app.storage.runs import Run, load_failures, recent_runs
from app.storage.universes import Universe, chosen_universes
from marketdim.wording import some_of


def describe_universes(connection: sa.Connection, name: str | None, update_at: time) -> tuple[str, bool]:
    """The text, and whether any of them is stale."""
    states = [(universe, freshness(connection, universe, update_at)) for universe in universes_in_use(connection, name)]
    text = "\n\n".join("\n  ".join(_lines(connection, universe, state)) for universe, state in states)
    return text or "There is no universe.", any(state.stale for _, state in states)


def universes_in_use(connection: sa.Connection, name: str | None = None) -> list[Universe]:
    """Whoever only imports files has never asked for the built-in universe, and it is not late for them."""
    universes = chosen_universes(connection, name)
    return [
        each for each in universes if not source_of(each).has_public_members(each) or recent_runs(connection, each, 1)
    ] or universes


def _lines(connection: sa.Connection, universe: Universe, state: Freshness) -> Iterator[str]:
    source = source_of(universe)
    standing = "up to date" if source.is_live(universe) else "not updated nightly"
    yield f"{universe.name}: {'stale' if state.stale else standing}"
    if state.reason:
        yield state.reason
    if newest := newest_value(connection, universe):
        yield f"Dimension {newest.dimension} on {newest.date}, from {newest.used} of {newest.members} members."
    if source.has_public_members(universe) and state.last_run:
        if checked := universe.members_checked_at:
            yield f"The list of members is {(calendar.now() - checked).days} days old, from {checked:%Y-%m-%d}."
        else:
            yield "The list of current members has never been fetched; the packaged history is in use."
    if unsettled := first_unsettled_day(connection, universe):
        yield f"Dates from {unsettled} on have yet to be computed. Unless a run is at it, start `marketdim update`."
    open_days = days_without_window(connection, universe)
    if unknown := [day.date for day in open_days if day.state == "unknown"]:
        yield f"{len(unknown)} dates wait for prices, from {unknown[0]} to {unknown[-1]}."
    if holes := [day.date for day in open_days if day.state == "hole"]:
        yield f"{len(holes)} dates have no value, as many stocks have no new price; the last: {some_of(holes[-5:])}."
    for failure in load_failures(connection, universe, 5):
        yield f"Failed: {failure.estimator} on {failure.date}: {failure.error}"
    yield from _alert_lines(undelivered_alerts(connection, universe))
    yield from map(_run_line, recent_runs(connection, universe, 3))


def _alert_lines(alerts: Undelivered) -> Iterator[str]:
    if alerts.waiting:
        yield f"Alerts waiting to be sent: {alerts.waiting}. {alerts.waiting_reason or ''}".rstrip()
    if alerts.refused:
        advice = "To send them again, correct the address, or mend the receiver and restart the service."
        yield f"Alerts refused: {alerts.refused}. {alerts.refused_reason} {advice}"


def _run_line(run: Run) -> str:
    if run.state == "running":
        outcome = f"{run.activity or 'starting'} ({run.done} of {run.total})"
    else:
        outcome = f"{run.published} published, {run.revised} revised"
    return f"Run of {run.started_at:%Y-%m-%d %H:%M} UTC, {run.state}: {outcome}. {run.message or ''}".rstrip()
