"""Answering a repeated request ahead of routing, parsing and compression, which cost more than the answer itself."""

from contextlib import suppress
from hashlib import sha256
from urllib.parse import parse_qsl

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.cache import Cache
from app.api.parameters import parse_date
from app.queries.snapshots import Snapshot

_DECIDING_HEADERS = (b"accept-encoding", b"if-none-match")


def repeat_while_unchanged(request: Request, snapshot: Snapshot) -> None:
    """For a route whose answer depends on its address and the snapshot alone."""
    request.state.made_from = snapshot


class Replay:
    def __init__(self, app: ASGIApp, cache: Cache) -> None:
        self.app, self.cache = app, cache

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self.app(scope, receive, send)
        question = _question(scope)
        if kept := await self.cache.recall(question):
            for message in kept:
                await send(dict(message))  # the outer middleware replaces its headers
            return None
        state, sent = scope.setdefault("state", {}), list[Message]()

        async def record(message: Message) -> None:
            if "made_from" in state:
                sent.append(dict(message))
            await send(message)

        await self.app(scope, receive, record)
        if sent and sent[0]["status"] in (200, 304):
            self.cache.keep(question, state["made_from"], sent)
        return None


def _question(scope: Scope) -> bytes:
    """A digest, since an address may be of any length."""
    query = scope["query_string"]
    if scope["path"] == "/v1/dimension":  # Grafana asks for the same dates with ever new timestamps
        with suppress(ValueError, OverflowError):
            pairs = parse_qsl(query.decode("ascii"), keep_blank_values=True)
            query = [(name, parse_date(it) if name in ("start", "end") else it) for name, it in pairs if name != "_"]
    headers = [header for header in scope["headers"] if header[0] in _DECIDING_HEADERS]
    return sha256(repr((scope["raw_path"], query, headers)).encode()).digest()
