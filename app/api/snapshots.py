"""Each universe's history, held in memory and topped up from the database in the background."""

import asyncio
from collections.abc import Awaitable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, time
from threading import Lock
from time import monotonic
from typing import TypeVar

import sqlalchemy as sa
from cachetools import LRUCache

from app.freshness import due_date, freshness
from app.history import History
from app.storage.database import Database, DisconnectedError
from app.storage.days import first_unsettled_day
from app.storage.forecasts import last_origin
from app.storage.publications import last_publication_id, load_publications
from app.storage.universes import Universe, get_universe

CHECK_AFTER = 0.25  # seconds before a request starts a look at the database, without waiting for it
TRUSTED_FOR = 0.75  # seconds before a request waits for that look
PATIENCE = 30  # seconds before it gives up
MAX_DATES = 25_000  # in all snapshots together, at about 2 kB each
MAX_SNAPSHOTS = 50

T = TypeVar("T")
Key = tuple[str, datetime | None]  # a universe's name, and the moment that `as_of` asks for


@dataclass(frozen=True)
class Snapshot:
    universe: Universe
    as_of: datetime | None
    history: History
    last_id: int
    last_origin: date | None  # of a forecast
    stale_reason: str | None

    @property
    def key(self) -> Key:
        return self.universe.name, self.as_of

    @property
    def version(self) -> Hashable:
        """Equal versions give equal answers."""
        return self.universe.id, self.last_id, self.history.unsettled_from, self.last_origin, self.stale_reason


class Snapshots:
    def __init__(self, database: Database, update_at: time) -> None:
        self._database, self._update_at = database, update_at
        self._held: LRUCache[Key, tuple[Snapshot, float]] = LRUCache(MAX_DATES, lambda held: _weight(held[0]))
        self._looks: dict[Key, Future[Snapshot]] = {}
        self._lock = Lock()
        # Reading a whole past history must not delay a top-up.
        self._present, self._past = ThreadPoolExecutor(2, "snapshot"), ThreadPoolExecutor(1, "past-snapshot")

    async def get(self, key: Key) -> Snapshot:
        with self._lock:
            snapshot, checked_at = self._held.get(key, (None, 0.0))
            age = monotonic() - checked_at
            if snapshot and age < CHECK_AFTER:
                return snapshot
            if key not in self._looks:
                self._looks[key] = (self._past if key[1] else self._present).submit(self._look, key, snapshot)
            look = self._looks[key]
        if snapshot and age < TRUSTED_FOR:
            return snapshot
        return await in_time(asyncio.shield(asyncio.wrap_future(look)))  # other requests wait for the same look

    def _look(self, key: Key, old: Snapshot | None) -> Snapshot:
        try:
            started = monotonic()
            with self._database.read() as connection:
                snapshot = self._topped_up(connection, key, old)
            with self._lock:
                self._held[key] = snapshot, started
            return snapshot
        finally:
            with self._lock:
                del self._looks[key]

    def _topped_up(self, connection: sa.Connection, key: Key, old: Snapshot | None) -> Snapshot:
        name, as_of = key
        universe = get_universe(connection, name)
        last_id = last_publication_id(connection, universe)
        history, seen_id = History({}, None), 0
        if old and old.universe.id == universe.id and old.last_id <= last_id:
            history, seen_id = old.history, old.last_id
        new = load_publications(connection, universe, as_of=as_of, after_id=seen_id) if last_id > seen_id else []
        unsettled = first_unsettled_day(connection, universe, as_of)
        if new or unsettled != history.unsettled_from:
            history = History.of([*history.by_date.values(), *new], unsettled)
            _ = history.contexts, history.valued  # worked out here, and not on the event loop
        if as_of:
            reason = _stale_at(as_of, universe, history, self._update_at)
        else:
            reason = freshness(connection, universe, self._update_at).reason
        return Snapshot(universe, as_of, history, last_id, last_origin(connection, universe), reason)


async def in_time(query: Awaitable[T]) -> T:
    """A database whose machine has vanished closes no connection, and a query on it would wait for many minutes."""
    try:
        return await asyncio.wait_for(query, PATIENCE)
    except TimeoutError:
        raise DisconnectedError(f"The database has not answered for {PATIENCE} seconds.") from None


def _weight(snapshot: Snapshot) -> int:
    return min(max(len(snapshot.history.by_date), MAX_DATES // MAX_SNAPSHOTS), MAX_DATES)


def _stale_at(moment: datetime, universe: Universe, history: History, update_at: time) -> str | None:
    if not (universe.is_live and history.valued):
        return None
    latest, due = history.valued[-1], due_date(moment, update_at)
    return f"At that moment the newest value was for {latest}, and {due} was due." if latest < due else None
