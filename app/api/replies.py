"""Successful answers, with the tag that lets a client keep its copy."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Self

from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send


class Reply(Response):
    def __init__(
        self, body: bytes, media_type: str = "application/json", headers: Mapping[str, str] | None = None
    ) -> None:
        self._tag = f'"{sha256(body).hexdigest()[:24]}"'
        self._shared = {**(headers or {}), "etag": f"W/{self._tag}"}  # weak, since the compressed form has it too
        super().__init__(body, headers=self._shared, media_type=media_type)

    @classmethod
    def of(cls, answer: Any) -> Self:
        return cls(to_json(answer, by_alias=True))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held = Headers(scope=scope).get("if-none-match", "")
        if self._tag in held or held == "*":
            await Response(status_code=304, headers={**self._shared, "vary": "Accept-Encoding"})(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)
