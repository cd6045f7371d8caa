"""Who may ask, and the headers that keep a browser safe."""

import hmac
import re
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import ProblemError
from workers.addresses import is_loopback

# These hold no data. A browser must load the dashboard and the reference before it can be given the key.
OPEN_PATHS = ("/", "/docs", "/openapi.json", "/healthz", "/readyz")
_OPEN_FOLDERS = ("/static/", "/docs/assets/")

_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d*)?")
_POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_SWAGGER_POLICY = _POLICY + b"; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_POLICIES = {"/docs": _SWAGGER_POLICY, "/report": _POLICY + b"; style-src 'unsafe-inline'"}
_HEADERS = [(b"x-content-type-options", b"nosniff")]


class Guard:
    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self.app, self.key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        policy = _POLICIES.get(scope["path"], _POLICY)
        caching = b"cache-control", b"no-store" if scope["method"] == "POST" else b"no-cache"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS, caching, (b"content-security-policy", policy)]
            await send(message)

        if scope["method"] == "HEAD":  # the server leaves the body out
            scope = {**scope, "method": "GET"}
        refusal = self._refusal(scope["path"], Headers(scope=scope))
        return await (refusal.response() if refusal else self.app)(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> ProblemError | None:
        if not self.key:
            # A web page can point its own name at 127.0.0.1, but the browser still sends that name.
            if _names_loopback(headers.get("host", "")):
                return None
            return ProblemError("foreign_host", "Without MARKETDIM_API_KEY, only localhost and 127.0.0.1 are served.")
        if path in OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
            return None
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(offered.encode("latin-1").strip(), self.key.encode()):
            return None
        return ProblemError("unauthorized", "Send the API key in the header `Authorization: Bearer KEY`.")


@lru_cache(maxsize=16)
def _names_loopback(header: str) -> bool:
    match = _HOST.fullmatch(header)
    return match is not None and is_loopback(match[1] or match[2])
