"""What every request passes before a route sees it: its host, origin, token and size."""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 2**21  # bytes; some 350,000 words, which take minutes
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
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


@dataclass
class Gate:
    """Without a token, only `hosts` are answered, since a web page can point any name at loopback.

    The pages' own files hold nothing of the user's, and need no token.
    """

    app: ASGIApp
    hosts: frozenset[str]
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        body = self._refusal(scope) or await _body(receive)
        if not isinstance(body, bytes):
            return await body(scope, receive, send_with_headers)
        waiting = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        # `curl -d` calls JSON a form.
        others = [pair for pair in scope["headers"] if pair[0] != b"content-type"]
        scope["headers"] = [*others, (b"content-type", b"application/json")]
        await self.app(scope, replay, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            is_ours = urlsplit(f"//{host}").hostname in self.hosts and "@" not in host
        except ValueError:
            is_ours = False
        if self.token is None and not is_ours:
            return failure(
                403, "this Host is not this machine's. For another name, set WHODID_TOKEN"
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return failure(403, "pages from another Origin are not answered")
        is_page = scope["method"] == "GET" and (
            scope["path"] == "/" or scope["path"].startswith("/pages/")
        )
        given = headers.get("authorization", "").encode("latin-1")
        if (
            self.token
            and not is_page
            and not secrets.compare_digest(given, b"Bearer " + self.token.encode())
        ):
            message = "this needs the token. Send the header Authorization: Bearer TOKEN"
            return failure(401, message, **{"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        return _too_large() if length.isdecimal() and int(length) > LARGEST_BODY else None


async def _body(receive: Receive) -> bytes | JSONResponse:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > LARGEST_BODY:
            return _too_large()
        if message["type"] == "http.disconnect":
            return failure(400, "the body was cut short")
        if not message.get("more_body"):
            return bytes(body)


def _too_large() -> JSONResponse:
    return failure(413, f"the body passes the limit of {LARGEST_BODY:,} bytes. Send it in parts")
