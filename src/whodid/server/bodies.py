"""Reading a request's body within its limit: JSON into memory, or an uploaded file onto disk."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from whodid.core.errors import Place, WhodidError
from whodid.runtime.paths import cannot_write
from whodid.tasks.serving import json_of_body

LARGEST_BODY = 2**21  # This many bytes hold about 350,000 words, which take minutes to label.
LARGEST_UPLOAD = 2**28  # bytes


class Body(BaseModel):
    """A JSON body, in which an unknown key or a value of another type is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)


async def _chunks(request: Request, limit: int, refusal: str) -> AsyncIterator[bytes]:
    """Stream the body, and refuse it as soon as it is known to pass the limit."""
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > limit:
        raise HTTPException(413, refusal)
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > limit:
                raise HTTPException(413, refusal)
            yield chunk
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short") from None


class _JsonRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):  # Starlette keeps the body in this attribute.
            refusal = f"the body passes the limit of {LARGEST_BODY:,} bytes. Send it in parts"
            self._body = b"".join([chunk async for chunk in _chunks(self, LARGEST_BODY, refusal)])
        return self._body

    async def json(self) -> Any:
        try:
            return json_of_body(await self.body())
        except UnicodeDecodeError:
            raise HTTPException(400, "the body is not UTF-8") from None
        except WhodidError as error:
            raise HTTPException(400, error.cause) from None


class JsonRoute(APIRoute):
    """A route that reads its body as JSON whatever its Content-Type, so `curl -d` works."""

    def get_route_handler(self) -> Any:
        handler = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            others = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
            request.scope["headers"] = [*others, (b"content-type", b"application/json")]
            return await handler(_JsonRequest(request.scope, request.receive))

        return handle_as_json


@dataclass(frozen=True)
class Upload:
    """A file that a page has sent. Its `path` ends in the name that the user knows it by."""

    path: Path

    def without_folder(self, text: str) -> str:
        """Replace the temporary path in a text with the file's name."""
        return text.replace(str(self.path), self.path.name)


@asynccontextmanager
async def uploaded(request: Request, name: str) -> AsyncIterator[Upload]:
    """Keep the body as a file in a private temporary folder, which is deleted afterwards."""
    name = PureWindowsPath(name).name  # the last part, after either kind of slash
    if name.strip(".") == "" or "\0" in name:
        raise WhodidError("the file has no name", "Give it one")
    refusal = (
        f"{name} passes the limit of {LARGEST_UPLOAD // 2**20} MiB for an upload. "
        "Name it on the command line instead"
    )
    with tempfile.TemporaryDirectory(prefix="whodid-upload-") as folder:
        upload = Upload(Path(folder, name))
        try:
            with upload.path.open("wb") as file:
                async for chunk in _chunks(request, LARGEST_UPLOAD, refusal):
                    file.write(chunk)
        except OSError as error:
            raise cannot_write(name, error) from None
        try:
            yield upload
        except WhodidError as error:
            place = error.place and Place(upload.without_folder(error.place.file), error.place.line)
            cause, remedy = map(upload.without_folder, (error.cause, error.remedy))
            raise WhodidError(cause, remedy, place) from None
