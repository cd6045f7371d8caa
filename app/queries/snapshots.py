"""A universe's history at one moment, which can be topped up without reading it all again."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime, time

import sqlalchemy as sa

from app.queries.freshness import due_date, freshness
from app.queries.history import History
from app.sources import source_of
from app.storage.changes import last_change
from app.storage.days import first_unsettled_day
from app.storage.derived import last_derived_id, load_derived
from app.storage.forecasts import last_origin
from app.storage.publications import last_publication_id, load_publications
from app.storage.universes import Universe, get_universe

Key = tuple[str | None, datetime | None]  # a universe's name, if one is given, and the moment that `as_of` asks for


@dataclass(frozen=True)
class Snapshot:
    key: Key
    universe: Universe
    history: History
    last_id: int
    last_derived: int
    last_change: int  # some answers are worked out from the inputs, such as a portfolio's sectors
    last_origin: date | None  # of a forecast
    stale_reason: str | None

    @property
    def as_of(self) -> datetime | None:
        return self.key[1]

    @property
    def version(self) -> Hashable:
        """Equal versions give equal answers."""
        return (
            self.universe.id,
            self.last_id,
            self.last_derived,
            self.last_change,
            self.history.unsettled_from,
            self.last_origin,
            self.stale_reason,
        )


def topped_up(connection: sa.Connection, key: Key, old: Snapshot | None, update_at: time, usual: str) -> Snapshot:
    name, as_of = key
    universe = get_universe(connection, name, usual)
    last_id = last_publication_id(connection, universe)
    last_derived = last_derived_id(connection, universe)
    history, seen_id, seen_derived = History({}, None), 0, 0
    if old and old.universe.id == universe.id and old.last_id <= last_id:
        history, seen_id, seen_derived = old.history, old.last_id, old.last_derived
    new = load_publications(connection, universe, as_of=as_of, after_id=seen_id) if last_id > seen_id else []
    unsettled = first_unsettled_day(connection, universe, as_of)
    if new or unsettled != history.unsettled_from or last_derived != seen_derived:
        standings = load_derived(connection, universe, "standing", as_of=as_of)
        history = History.of([*history.by_date.values(), *new], unsettled, standings)
        _ = history.contexts, history.valued  # worked out here, and not on the event loop
    if as_of:
        reason = _stale_at(as_of, universe, history, update_at)
    else:
        reason = freshness(connection, universe, update_at).reason
    change, origin = last_change(connection, as_of), last_origin(connection, universe)
    return Snapshot(key, universe, history, last_id, last_derived, change, origin, reason)


def _stale_at(moment: datetime, universe: Universe, history: History, update_at: time) -> str | None:
    if not (source_of(universe).is_live(universe) and history.valued):
        return None
    latest, due = history.valued[-1], due_date(moment, update_at)
    return f"At that moment the newest value was for {latest}, and {due} was due." if latest < due else None
