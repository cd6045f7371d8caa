"""What the routes share: the database, the snapshots, and the answers that were given before."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import Annotated, NamedTuple, TypeVar

import sqlalchemy as sa
from cachetools import LRUCache
from fastapi import Depends, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.replies import Reply
from app.api.snapshots import Key, Snapshot, Snapshots, in_time
from app.settings import Settings
from app.storage.database import Database
from marketdim.errors import MarketdimError

MAX_KEPT_BYTES = 24 << 20

T = TypeVar("T")


class Kept(NamedTuple):
    key: Key
    version: Hashable
    reply: Reply


class Service:
    """Its methods are for the event loop alone."""

    def __init__(self, settings: Settings, database: Database, default_universe: str) -> None:
        self.settings, self.database, self.default_universe = settings, database, default_universe
        self._snapshots = Snapshots(database, settings.update_at)
        self._kept: LRUCache[Hashable, Kept] = LRUCache(MAX_KEPT_BYTES, lambda kept: kept.reply.size)
        # Together with the snapshots' threads, fewer than the database's connections.
        self._readers, self._workers = ThreadPoolExecutor(4, "read"), ThreadPoolExecutor(2, "work")

    async def snapshot(self, universe: str | None, as_of: datetime | None = None) -> Snapshot:
        return await self._snapshots.get((universe or self.default_universe, as_of))

    async def read(self, query: Callable[[sa.Connection], T], slow: bool = False) -> T:
        """Run `query` in a transaction, off the event loop. Slow ones queue apart, so as not to delay the rest."""

        def run() -> T:
            with self.database.read() as connection:
                return query(connection)

        if slow:
            return await asyncio.wrap_future(self._workers.submit(run))
        return await in_time(asyncio.wrap_future(self._readers.submit(run)))

    def keep(self, question: Hashable, snapshot: Snapshot, reply: Reply) -> Reply:
        """Give `reply` to the same question again, until the snapshot changes."""
        if reply.size <= MAX_KEPT_BYTES // 4:
            self._kept[question] = Kept(snapshot.key, snapshot.version, reply)
        return reply

    async def recall(self, question: Hashable) -> Reply | None:
        if kept := self._kept.get(question):
            with suppress(MarketdimError):  # the route meets the same error, and reports it
                if (await self._snapshots.get(kept.key)).version == kept.version:
                    return kept.reply
            self._kept.pop(question, None)
        return None


def address(scope: Scope) -> Hashable:
    """The question that `Replay` looks up. It is a digest, since an address may be of any length."""
    return sha256(b"%b %b?%b" % (scope["method"].encode(), scope["raw_path"], scope["query_string"])).digest()


class Replay:
    """Answers a repeated request ahead of routing and parsing, which cost more than the answer itself."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app, self.service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = await self.service.recall(address(scope)) if scope["type"] == "http" else None
        await (reply or self.app)(scope, receive, send)


async def _service(request: Request) -> Service:
    return request.app.state.service


Shared = Annotated[Service, Depends(_service)]
