"""Checking each request's host, origin and token before a route sees it."""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whodid.tasks.serving import server_stopping

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def failure(status: int, message: str, **headers: Any) -> JSONResponse:
    """Build the JSON reply to a request that failed."""
    if status == 503:
        headers["Retry-After"] = "1"
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


@dataclass
class Gate:
    """Middleware that requires the token, except for the pages' files and the `open_paths`.

    If there are `hosts`, a request for any other is refused, since a web page can point any name
    at loopback.
    """

    app: ASGIApp
    token: str
    open_paths: frozenset[str] = frozenset()
    hosts: frozenset[str] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_replied = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_replied
            if message["type"] == "http.response.start":
                message["headers"], has_replied = [*message["headers"], *_HEADERS], True
            await send(message)

        try:
            await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)
        except asyncio.CancelledError:  # the server is stopping, and will wait no longer
            if has_replied:
                raise
            await failure(503, str(server_stopping()))(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if self.hosts is not None and _name_of(host) not in self.hosts:
            message = "this Host is not this machine's. For another name, set WHODID_TOKEN"
            return failure(403, message)
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return failure(403, "pages from another Origin are not answered")
        path = scope["path"]
        is_page = scope["method"] == "GET" and (path == "/" or path.startswith("/pages/"))
        if is_page or path in self.open_paths:
            return None
        given = headers.get("authorization", "").encode("latin-1")
        if secrets.compare_digest(given, b"Bearer " + self.token.encode()):
            return None
        message = "this needs the token. Send the header Authorization: Bearer TOKEN"
        return failure(401, message, **{"WWW-Authenticate": "Bearer"})


def _name_of(host: str) -> str | None:
    """Return the name in a Host header, without its port."""
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
