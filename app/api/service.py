"""What the routes share: the database and the cache."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from typing import Annotated, TypeVar

import sqlalchemy as sa
from fastapi import Depends, Request

from app.api.cache import Cache, in_time
from app.queries.lookup import absence, look_up
from app.queries.snapshots import Snapshot
from app.settings import Settings
from app.storage.database import Database
from app.storage.publications import Publication

T = TypeVar("T")


class Service:
    """Its methods are for the event loop alone."""

    def __init__(self, settings: Settings, database: Database, usual_universe: str) -> None:
        self.settings, self.database, self.usual_universe = settings, database, usual_universe
        self.cache = Cache(database, settings.update_at, usual_universe)
        # Together with the cache's threads, fewer than the database's connections.
        self._readers, self._workers = ThreadPoolExecutor(4, "read"), ThreadPoolExecutor(2, "work")
        self._trials = ThreadPoolExecutor(1, "trial")

    async def snapshot(self, universe: str | None, as_of: datetime | None = None) -> Snapshot:
        return await self.cache.snapshot((universe or None, as_of))

    async def read(self, query: Callable[[sa.Connection], T], slow: bool = False) -> T:
        """Run `query` in a transaction, off the event loop. Slow ones queue apart, so as not to delay the rest."""
        if slow:
            return await self._on(self._workers, query)
        return await in_time(self._on(self._readers, query))

    async def try_out(self, query: Callable[[sa.Connection], T]) -> T:
        """For work whose size the client chooses: one at a time, so that it delays no other request."""
        return await self._on(self._trials, query)

    async def _on(self, threads: ThreadPoolExecutor, query: Callable[[sa.Connection], T]) -> T:
        def run() -> T:
            with self.database.read() as connection:
                return query(connection)

        return await asyncio.wrap_future(threads.submit(run))

    async def find(self, snapshot: Snapshot, day: date | None, fallback: bool = False) -> Publication:
        """`day` is None for the latest. Only the reason for a missing value needs the database."""
        found = look_up(snapshot, day, fallback)
        if isinstance(found, Publication):
            return found
        raise await self.read(lambda connection: absence(connection, snapshot, found, self.settings.start))


async def _service(request: Request) -> Service:
    return request.app.state.service


Shared = Annotated[Service, Depends(_service)]
