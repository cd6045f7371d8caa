"""What raises an alert."""

import hashlib
import html
from datetime import date
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from app.queries.freshness import freshness
from app.queries.history import History, load_history
from app.settings import Settings
from app.sources import source_of
from app.storage.alerts import add_alert, count_alerts
from app.storage.days import first_unsettled_day
from app.storage.publications import Workings, load_workings, newest_value
from app.storage.universes import Universe, change_universe
from marketdim.data.splits import Doubt

CATCH_UP_DAYS = 10  # more new dates than this are history, of which only the newest can raise an alert


def raise_alerts(connection: sa.Connection, settings: Settings, universe: Universe) -> None:
    """For the dates that have settled since the last run. The first backfill only sets the starting point."""
    newest = newest_value(connection, universe)
    if newest and newest.date < (first_unsettled_day(connection, universe) or date.max):
        regime = None
        if _wants_alerts(settings, universe):
            history = load_history(connection, universe)
            since = universe.alerted_through or newest.date
            new = [day for day in history.dates if day > since]
            new = new if len(new) <= CATCH_UP_DAYS else new[-1:]
            known = universe.alerted_regime or history.contexts.get(since, {}).get("regime")
            if history.has_present_regime:
                regime = _about_regimes(connection, universe, history, new or [newest.date], known)
            if universe.method.kind == "portfolio":
                _about_screen(connection, universe, history, new, since)
        change_universe(connection, universe, alerted_through=newest.date, alerted_regime=regime)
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
    return settings.webhook_url is not None and source_of(universe).is_real


def _about_regimes(
    connection: sa.Connection, universe: Universe, history: History, days: list[date], known: str | None
) -> str | None:
    """Against the regime that readers know, since a revision can change yesterday's. Returns the one they now know."""
    for day in days:
        context, value = history.contexts.get(day, {}), history.by_date[day].dimension
        regime = context.get("regime") or known
        if known and regime != known:
            text = (
                f"the regime is {regime} on {day}, and was {known}. "
                f"The fast dimension is {history.by_date[day].estimates['fast_dimension']:.1f}, "
                f"at percentile {context['fast_percentile']:.0f}. The dimension is {value}."
            )
            # Revisions can take a date's regime away and bring it back, and each turn is news.
            turn = count_alerts(connection, universe, f"regime-{day}-")
            subject = f"{regime} {turn}" if turn else regime
            _raise(connection, universe, "regime", day, value, text, subject, previous_regime=known, **context)
        known = regime
    return known


def _about_screen(
    connection: sa.Connection, universe: Universe, history: History, days: list[date], since: date
) -> None:
    """Holdings that are newly left out, and large returns that are newly set aside or in doubt."""

    def workings(day: date) -> Workings:
        return load_workings(connection, universe, day, day)[day][1]

    known = workings(since).doubts if since in history.by_date else []
    for before, day in pairwise(history.dates):
        if day not in days:
            continue
        today, value, earlier = workings(day), history.by_date[day].dimension, workings(before).excluded
        if left := {ticker: why for ticker, why in today.excluded.items() if ticker not in earlier}:
            text = f"newly excluded on {day}: {', '.join(f'{ticker} ({why})' for ticker, why in left.items())}."
            _raise(connection, universe, "excluded", day, value, text, excluded=left)
        if new := [each for each in today.doubts if each not in known]:
            text = f"large returns in doubt: {'; '.join(str(Doubt.from_json(each)) for each in new)}."
            _raise(connection, universe, "doubt", day, value, text, doubts=new)
            known = known + new


def _raise(
    connection: sa.Connection,
    universe: Universe,
    kind: str,
    day: date,
    value: int | None,
    text: str,
    subject: str | None = None,
    **facts: Any,
) -> None:
    """An alert of the same kind, day and subject is raised once."""
    subject = f"{universe.id} {universe.name} {subject}"
    payload = {
        "id": f"{kind}-{day}-{hashlib.sha256(subject.encode()).hexdigest()[:12]}",
        # Slack would read <…> as a link or a mention, and * or _ as emphasis.
        "text": html.escape(f"marketdim, {universe.name}: {text}", quote=False),
        "mrkdwn": False,
        "kind": kind,
        "universe": universe.name,
        "date": day,
        "dimension": value,
    }
    add_alert(connection, universe, payload | facts)
