"""Serving pages, reporting errors and waiting for jobs, for both servers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from whodid.core.errors import WhodidError
from whodid.server.bodies import JsonRoute
from whodid.server.gate import failure
from whodid.tasks.serving import Job

logger = logging.getLogger(__name__)

_PAGES = Path(__file__).with_name("pages")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def application(title: str, page: str, statuses: Mapping[type[WhodidError], int]) -> FastAPI:
    """Create an application whose front page is `page`, a path in the folder of pages.

    A `WhodidError` gets the status that `statuses` gives its type, or else 422. FastAPI's own
    pages of documentation need a network, and are left out.
    """
    app = FastAPI(title=title, version=version("whodid"), docs_url=None, redoc_url=None)
    app.router.route_class = JsonRoute
    app.get("/", include_in_schema=False)(_serving(_PAGES / page))
    for file in _PAGES.rglob("*"):
        if file.suffix in (".css", ".js"):
            path = f"/pages/{file.relative_to(_PAGES).as_posix()}"
            app.get(path, include_in_schema=False)(_serving(file))

    @app.exception_handler(WhodidError)
    async def mistaken(_: Request, error: WhodidError) -> Response:
        return failure(statuses.get(type(error), 422), str(error))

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


async def result_of(job: Job, request: Request) -> Any:
    """Wait for a job, and cancel it if the client goes away. The body must have been read."""

    async def cancel_once_gone() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        job.cancel()

    watcher = asyncio.create_task(cancel_once_gone())
    try:
        return await asyncio.wrap_future(job.result)
    finally:
        watcher.cancel()
        job.cancel()
