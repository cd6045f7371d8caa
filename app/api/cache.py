"""The API's one cache: universes' histories, topped up in the background, and the answers made from them."""

import asyncio
from collections.abc import Awaitable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import time
from threading import Lock
from time import monotonic
from typing import NamedTuple, TypeVar

from cachetools import LRUCache
from starlette.types import Message

from app.api.ranges import Encoded, Format
from app.queries.snapshots import Key, Snapshot, topped_up
from app.storage.database import Database, DisconnectedError
from marketdim.errors import MarketdimError

CHECK_AFTER = 0.25  # seconds before a request starts a look at the database, without waiting for it
TRUSTED_FOR = 0.75  # seconds before a request waits for that look
PATIENCE = 30  # seconds before it gives up
MAX_BYTES = 64 << 20
BYTES_EACH = 2048  # about, for a date of a history, or for an answer without its body

T = TypeVar("T")


class _History(NamedTuple):
    snapshot: Snapshot
    checked_at: float
    size: int


class _Answer(NamedTuple):
    key: Key
    version: Hashable
    messages: list[Message]
    size: int


class _Table(NamedTuple):
    version: Hashable
    encoded: Encoded
    size: int


class Cache:
    def __init__(self, database: Database, update_at: time, usual_universe: str) -> None:
        self._database, self._update_at, self._usual = database, update_at, usual_universe
        self._held: LRUCache[Hashable, _History | _Answer | _Table] = LRUCache(MAX_BYTES, lambda held: held.size)
        self._looks: dict[Key, Future[Snapshot]] = {}
        self._lock = Lock()
        # Reading a whole past history must not delay a top-up.
        self._present, self._past = ThreadPoolExecutor(2, "snapshot"), ThreadPoolExecutor(1, "past-snapshot")

    async def snapshot(self, key: Key) -> Snapshot:
        with self._lock:
            held = self._held.get(key)
            snapshot, checked_at, _ = held if isinstance(held, _History) else (None, 0.0, 0)
            age = monotonic() - checked_at
            if snapshot and age < CHECK_AFTER:
                return snapshot
            if key not in self._looks:
                self._looks[key] = (self._past if key[1] else self._present).submit(self._look, key, snapshot)
            look = self._looks[key]
        if snapshot and age < TRUSTED_FOR:
            return snapshot
        return await in_time(asyncio.shield(asyncio.wrap_future(look)))  # other requests wait for the same look

    async def table(self, snapshot: Snapshot, names: tuple[str, ...], format: Format) -> Encoded:
        with self._lock:
            held = self._held.get(key := (snapshot.key, names, format))
        if isinstance(held, _Table) and held.version == snapshot.version:
            return held.encoded
        encoded = await asyncio.to_thread(lambda: Encoded(snapshot.history.table(names, None, None), format))
        if encoded.size <= MAX_BYTES // 4:
            with self._lock:
                self._held[key] = _Table(snapshot.version, encoded, encoded.size)
        return encoded

    def keep(self, question: bytes, snapshot: Snapshot, messages: list[Message]) -> None:
        """To be sent for the same question again, until the snapshot changes."""
        size = BYTES_EACH + sum(len(each.get("body", b"")) for each in messages)
        if size <= MAX_BYTES // 8:
            with self._lock:
                self._held[question] = _Answer(snapshot.key, snapshot.version, messages, size)

    async def recall(self, question: bytes) -> list[Message] | None:
        with self._lock:
            held = self._held.get(question)
        with suppress(MarketdimError):  # the route meets the same error, and reports it
            if isinstance(held, _Answer) and (await self.snapshot(held.key)).version == held.version:
                return held.messages
        return None

    def _look(self, key: Key, old: Snapshot | None) -> Snapshot:
        try:
            started = monotonic()
            with self._database.read() as connection:
                snapshot = topped_up(connection, key, old, self._update_at, self._usual)
            size = min(BYTES_EACH * (len(snapshot.history.by_date) + 2), MAX_BYTES * 3 // 4)
            with self._lock:
                self._held[key] = _History(snapshot, started, size)
            return snapshot
        finally:
            with self._lock:
                del self._looks[key]


async def in_time(query: Awaitable[T]) -> T:
    """A database whose machine has vanished closes no connection, and a query on it would wait for many minutes."""
    try:
        return await asyncio.wait_for(query, PATIENCE)
    except TimeoutError:
        raise DisconnectedError(f"The database has not answered for {PATIENCE} seconds.") from None
