"""Where one universe stands on the note's date."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from typing import Any

import sqlalchemy as sa

from app import calendar
from app.queries.freshness import due_date, freshness
from app.queries.history import History
from app.sources import source_of
from app.storage.universes import Universe

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Standing:
    universe: Universe
    warning: str | None  # why its value is not the one that is due
    day: date | None = None  # of its value
    values: dict[str, Any] | None = None  # series and context
    before: dict[str, Any] | None = None  # those of the value before
    regime_since: date | None = None

    @property
    def regime(self) -> str | None:
        return (self.values or {}).get("regime")

    @property
    def former_regime(self) -> str | None:
        """Only on the date of a change."""
        former = (self.before or {}).get("regime")
        return former if self.regime and former != self.regime else None

    def change(self, name: str) -> float | None:
        old, new = (self.before or {}).get(name), (self.values or {}).get(name)
        return None if old is None or new is None else new - old

    @property
    def urgency(self) -> tuple[bool, bool, bool, float]:
        """The lowest comes first."""
        percentile = (self.values or {}).get("fast_percentile") if self.regime else None
        return self.regime != "stressed", not self.former_regime, not self.warning, percentile or 100


def standing_of(
    connection: sa.Connection, universe: Universe, history: History, asked: date | None, update_at: time
) -> Standing:
    """Its last value on or before the date that was asked for; without one, its newest."""
    days = dates_up_to(history, asked)
    found = Standing(universe, _warning(connection, universe, history, asked, update_at))
    if not days:
        return found
    *before, values = (history.by_date[day].estimates | history.contexts.get(day, {}) for day in days[-2:])
    since = days[-1]
    for day in reversed(days if values.get("regime") else []):
        if history.contexts[day]["regime"] != values["regime"]:
            break
        since = day
    return replace(found, day=days[-1], values=values, before=before[0] if before else None, regime_since=since)


def dates_up_to(history: History, day: date | None) -> list[date]:
    """Those that have values."""
    return history.valued[: bisect_right(history.valued, day or date.max)]


def _warning(
    connection: sa.Connection, universe: Universe, history: History, asked: date | None, update_at: time
) -> str | None:
    due = min(due_date(calendar.now(), update_at), calendar.session_before(asked + _DAY) if asked else date.max)
    if source_of(universe).is_live(universe) and not (history.valued and history.valued[-1] >= due):
        return freshness(connection, universe, update_at).reason
    last = history.by_date[history.dates[at - 1]] if (at := bisect_right(history.dates, asked or date.max)) else None
    return f"{last.date} has no value: {last.reason}." if last and last.state != "published" else None
