"""What raises an alert."""

import hashlib
import html
from datetime import date
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from app.freshness import freshness
from app.history import load_history
from app.settings import Settings
from app.storage.alerts import add_alert
from app.storage.days import first_unsettled_day
from app.storage.publications import load_workings, newest_value
from app.storage.universes import Universe, change_universe

CATCH_UP_DAYS = 10  # more new dates than this are history, of which only the newest can raise an alert
SMALL_UNIVERSE = 50


def raise_alerts(connection: sa.Connection, settings: Settings, universe: Universe) -> None:
    """For the dates that have settled since the last run. The first backfill only sets the starting point."""
    newest = newest_value(connection, universe)
    if newest and newest.date < (first_unsettled_day(connection, universe) or date.max):
        if _wants_alerts(settings, universe) and universe.alerted_through:
            _about_new_dates(connection, universe, universe.alerted_through)
        change_universe(connection, universe, alerted_through=newest.date)
    raise_stale_alert(connection, settings, universe)


def raise_stale_alert(connection: sa.Connection, settings: Settings, universe: Universe) -> None:
    """Once for each value that the universe is stuck at."""
    if _wants_alerts(settings, universe):
        state = freshness(connection, universe, settings.update_at)
        has_settled = universe.alerted_through is not None
        if state.stale and has_settled and (newest := newest_value(connection, universe)):
            text = f"the data is stale. {state.reason}"
            _raise(connection, universe, "stale", newest.date, newest.dimension, text, expected=state.expected)


def _wants_alerts(settings: Settings, universe: Universe) -> bool:
    return settings.webhook_url is not None and universe.source != "simulated"


def _about_new_dates(connection: sa.Connection, universe: Universe, since: date) -> None:
    history = load_history(connection, universe)
    steps = [(before, day) for before, day in pairwise(history.dates) if day > since]
    for before, day in steps if len(steps) <= CATCH_UP_DAYS else steps[-1:]:
        value = history.by_date[day].dimension
        was, now = (history.contexts.get(each, {}) for each in (before, day))
        if was.get("regime") and now.get("regime") and was["regime"] != now["regime"]:
            text = (
                f"the regime went from {was['regime']} to {now['regime']} on {day}. "
                f"The dimension is {value}, at percentile {now['percentile']:.0f}."
            )
            _raise(connection, universe, "regime", day, value, text, previous_regime=was["regime"], **now)
        if history.by_date[day].members < SMALL_UNIVERSE:
            workings = load_workings(connection, universe, before, day)
            earlier = workings[before][1].excluded
            if left := {ticker: why for ticker, why in workings[day][1].excluded.items() if ticker not in earlier}:
                listed = ", ".join(f"{ticker} ({why})" for ticker, why in left.items())
                _raise(
                    connection, universe, "excluded", day, value, f"newly excluded on {day}: {listed}.", excluded=left
                )


def _raise(
    connection: sa.Connection, universe: Universe, kind: str, day: date, value: int | None, text: str, **facts: Any
) -> None:
    payload = {
        "id": f"{kind}-{day}-{hashlib.sha256(universe.name.encode()).hexdigest()[:12]}",
        # Slack would read <…> as a link or a mention, and * or _ as emphasis.
        "text": html.escape(f"marketdim, {universe.name}: {text}", quote=False),
        "mrkdwn": False,
        "kind": kind,
        "universe": universe.name,
        "date": day,
        "dimension": value,
    }
    add_alert(connection, universe, payload | facts)
