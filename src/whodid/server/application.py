"""What both servers share: their pages, their errors, and running until they are stopped."""

import ipaddress
import logging
import os
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from whodid.core.errors import Place, WhodidError
from whodid.formats.jsonl.line import json_value
from whodid.server.gate import Gate, failure

logger = logging.getLogger(__name__)

_PAGES = Path(__file__).with_name("pages")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SECONDS_TO_FINISH = 20


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _StrictRequest(Request):
    async def json(self) -> Any:
        try:
            return json_value((await self.body()).decode("utf-8-sig"), Place("the body"))
        except UnicodeDecodeError:
            raise HTTPException(400, "the body is not UTF-8") from None
        except WhodidError as error:
            raise HTTPException(400, error.cause.replace("this line", "the body")) from None


class _Route(APIRoute):
    def get_route_handler(self) -> Any:
        handler = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handler(_StrictRequest(request.scope, request.receive))

        return strictly


def application(title: str, page: str, statuses: Mapping[type[WhodidError], int]) -> FastAPI:
    """FastAPI's own pages of documentation need a network, and are left out."""
    app = FastAPI(title=title, version=version("whodid"), docs_url=None, redoc_url=None)
    app.router.route_class = _Route
    for file in _PAGES.iterdir():
        path = "/" if file.name == page else f"/pages/{file.name}"
        if file.suffix in _TYPES:
            app.get(path, include_in_schema=False)(_serving(file))

    @app.exception_handler(WhodidError)
    async def mistaken(_: Request, error: WhodidError) -> Response:
        status = statuses.get(type(error), 422)
        return failure(status, str(error), **({"Retry-After": "1"} if status == 503 else {}))

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return failure(error.status_code, error.detail, **(error.headers or {}))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:])) or "the body"
        return failure(422, f"{where}: {first['msg']}")

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        logger.warning("A request failed with %s.", type(error).__name__)  # it may quote the text
        return failure(500, "the server failed")

    return app


def _serving(file: Path) -> Callable[[], Awaitable[Response]]:
    content = file.read_bytes()

    async def route() -> Response:
        return Response(content, media_type=_TYPES[file.suffix])

    return route


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = (
            f"cannot listen on {host}, port {port} ({getattr(error, 'strerror', None) or error})"
        )
        raise WhodidError(cause, "Choose another port or host") from None
    # Connections inherit this. Without it, each reply's body would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM, after which the requests under way are answered."""
    host, port, *_ = listener.getsockname()
    token = given = os.environ.get("WHODID_TOKEN") or None
    if token is None and not ipaddress.ip_address(host).is_loopback:
        token = secrets.token_urlsafe(24)
    gate = Gate(app, frozenset({host, "localhost", "127.0.0.1", "::1"}), token)
    config = uvicorn.Config(
        gate,
        log_level="critical",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    for number in signal.SIGINT, signal.SIGTERM:  # Uvicorn raises these again once it has stopped
        signal.signal(number, server.handle_exit)
    ending = "" if token is None else f"#token={'$WHODID_TOKEN' if given else token}"
    logger.info("Ready at http://%s:%d/%s", f"[{host}]" if ":" in host else host, port, ending)
    server.run([listener])
