"""The routes behind the page of `whodid serve`. All of them reach kept data, and need the token."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from whodid.core.errors import WhodidError
from whodid.server import bodies
from whodid.server.application import result_of
from whodid.server.asking import Library, add_question_route
from whodid.server.bodies import Body, JsonRoute, uploaded
from whodid.tasks.events.table import Tabulating
from whodid.tasks.exploring.adding import Addition, Progress
from whodid.tasks.exploring.exporting import exported
from whodid.tasks.exploring.filters import Filter, Selection
from whodid.tasks.exploring.graph import graph
from whodid.tasks.exploring.passages import text_page
from whodid.tasks.exploring.timeline import timeline
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.serving import Service

Id = Annotated[int, Field(ge=0, lt=2**31)]
Typed = Annotated[str, Field(max_length=1000)]

_BLOCK = 2**20  # bytes
_ADVICE_ON_LANGUAGE = (
    "Label it anyway with `any_language`, or run 'whodid download multilingual' and then "
    "'whodid serve -m multilingual'"
)


class Filtered(Body):
    collection: Literal["store", "added"] | None = None
    participant: Typed = ""
    event: Typed = ""
    statuses: list[Typed] = Field(default_factory=list, max_length=20)
    since: Typed = ""
    until: Typed = ""
    file: Typed = ""

    def filter(self) -> Filter:
        return Filter(**self.model_dump(include=set(Filter.__dataclass_fields__)))


class View(Filtered):
    view: Literal["text", "timeline", "graph", "summary"] = "text"
    at: Id = 0  # a sentence's id in the text, or a number of events in the timeline
    event_id: Id | None = None
    width: Annotated[int, Field(ge=100, le=10_000)] = 1000  # pixels, for the graph


class Download(Filtered):
    format: Literal["csv", "xlsx"]
    task: str = ""


class NewFile(BaseModel):
    """The parameters of an upload. `task` is a name by which its progress can be asked for."""

    name: str
    task: str = ""
    format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    hidden: bool = False
    any_language: bool = False

    def reading(self) -> Reading:
        return Reading(
            **self.model_dump(exclude={"name", "task", "date_column", "any_language"}),
            kept_columns=tuple(filter(None, [self.date_column])),
        )


def add_explorer_routes(app: FastAPI, service: Service, library: Library) -> None:
    add_question_route(app, service, library)
    routes = APIRouter(prefix="/api", route_class=JsonRoute)
    tasks: dict[str, Progress] = {}

    @contextmanager
    def watched(task: str) -> Iterator[Progress]:
        try:
            yield tasks.setdefault(task, Progress())
        finally:
            tasks.pop(task, None)

    @routes.get("/progress")
    async def progress(task: str) -> dict[str, int]:
        return asdict(tasks.get(task, Progress()))

    @routes.get("/files")
    def files() -> dict[str, Any]:
        store = library.stored and Path(library.stored.path).name.encode(errors="replace").decode()
        limits = {"largest_upload": bodies.LARGEST_UPLOAD, "largest_body": bodies.LARGEST_BODY}
        return {"store": store, "added": library.added.files(), **limits}

    @routes.post("/files")
    async def add_file(request: Request, given: Annotated[NewFile, Query()]) -> dict[str, Any]:
        reading, table = given.reading(), Tabulating(service.model, date_column=given.date_column)
        async with uploaded(request, given.name) as file:
            with watched(given.task) as progress, _with_advice_for_the_page():
                addition = Addition(file.path, reading, table, given.any_language, progress)
                job = service.submit(partial(addition.run, added=library.added))
                return dict(await result_of(job, request))

    @routes.delete("/files/{file_id}")
    def remove_file(file_id: Id) -> dict[str, Any]:
        library.added.remove(file_id)
        return files()

    @routes.post("/view")
    def view(given: View) -> Response:
        collection = library.collection(given.collection)
        with collection.opened() as store:
            selection = Selection(collection.index(store), given.filter())
            shown = selection.summary()
            if given.view == "text":
                shown["text"] = text_page(store, selection, given.at, given.event_id)
            elif given.view == "timeline":
                shown["timeline"] = timeline(store, selection, given.at)
            elif given.view == "graph":
                shown["graph"] = graph(store, selection, given.width)
        return JSONResponse(shown)

    @routes.post("/download")
    async def download(given: Download, request: Request) -> Response:
        collection = library.collection(given.collection)
        with watched(given.task) as progress:
            job = service.submit(
                lambda job: exported(job, collection, given.filter(), given.format, progress)
            )
            table = await result_of(job, request)
        return StreamingResponse(_blocks(table), media_type="application/octet-stream")

    app.include_router(routes, include_in_schema=False)


@contextmanager
def _with_advice_for_the_page() -> Iterator[None]:
    """Replace the command line's advice about other languages with advice for the page."""
    try:
        yield
    except WhodidError as error:
        if "`any_language`" not in error.remedy:
            raise
        raise WhodidError(error.cause, _ADVICE_ON_LANGUAGE, error.place) from None


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(_BLOCK), b"")
