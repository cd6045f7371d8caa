"""Successful answers: serialised, tagged and compressed once, and sent any number of times."""

import asyncio
import gzip
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Self

from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

GZIP_FROM = 1024  # bytes
GZIP_LEVEL = 5


class Reply(Response):
    def __init__(
        self, body: bytes, media_type: str = "application/json", headers: Mapping[str, str] | None = None
    ) -> None:
        self._tag = f'"{sha256(body).hexdigest()[:24]}"'
        # Weak, since the compressed form carries the same tag.
        self._shared = {**(headers or {}), "etag": f"W/{self._tag}", "vary": "Accept-Encoding"}
        self._compressed: Response | None = None
        super().__init__(body, headers=self._shared, media_type=media_type)

    @classmethod
    def of(cls, answer: Any) -> Self:
        return cls(to_json(answer, by_alias=True))

    @property
    def size(self) -> int:
        """The bytes that it may come to hold, with its compressed form and its headers."""
        return len(self.body) * 3 // 2 + 2048

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response: Response = self
        asked = Headers(scope=scope)
        held = asked.get("if-none-match", "")
        if self._tag in held or held == "*":
            response = Response(status_code=304, headers=self._shared)
        elif len(self.body) >= GZIP_FROM and "gzip" in asked.get("accept-encoding", ""):
            response = self._compressed or await asyncio.to_thread(self._compress)
        # Middleware edits the list of headers in place, so it gets a copy.
        await send({"type": "http.response.start", "status": response.status_code, "headers": [*response.raw_headers]})
        await send({"type": "http.response.body", "body": response.body})

    def _compress(self) -> Response:
        headers = {**self._shared, "content-encoding": "gzip"}
        self._compressed = Response(gzip.compress(self.body, GZIP_LEVEL), headers=headers, media_type=self.media_type)
        return self._compressed
