"""The routes of `whodid serve` that label text and keep nothing."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.server.application import application, result_of
from whodid.server.bodies import Body
from whodid.tasks.events.table import Tabulating
from whodid.tasks.serving import BusyError, Job, Service, json_of_sentence

# The routes that keep nothing, and so need no token on loopback. Any other route needs it.
OPEN_PATHS = frozenset({"/label", "/events", "/health", "/openapi.json"})


class Given(Body):
    """The input of a request, which is exactly one of `text`, `texts` and `words`."""

    text: str | None = Field(None, examples=["The clerk handed the parcel to a courier."])
    texts: list[str] | None = Field(None, description="Each text's index is its document id.")
    words: list[list[str]] | None = Field(None, description="Sentences that are split already.")
    verbs_only: bool = False
    any_language: bool = False

    @property
    def has_input(self) -> bool:
        return (self.text, self.texts, self.words) != (None, None, None)

    def labelled(self, job: Job) -> Iterator[Sentence]:
        split = None if self.words is None else (Sentence(tuple(words)) for words in self.words)
        inputs = [value for value in (self.text, self.texts, split) if value is not None]
        if len(inputs) != 1:
            raise WhodidError("the body needs one of text, texts and words", "Give just one")
        return job.label(inputs[0], verbs_only=self.verbs_only, any_language=self.any_language)


class GivenForEvents(Given):
    min_probability: Annotated[float, Field(ge=0, le=1)] = 0


class Sentences(BaseModel):
    sentences: list[dict[str, Any]] = Field(description="Each as on a line of JSON Lines.")


class Events(BaseModel):
    events: list[dict[str, Any]] = Field(description="The rows of `whodid events`.")


class Failure(BaseModel):
    error: str


_CAUSES = {
    400: "Not JSON",
    413: "Too large",
    422: "Cannot be labelled",
    503: "Too many are waiting, or the server is stopping",
}
FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": cause} for status, cause in _CAUSES.items()
}


def labelling_app(service: Service, name: str) -> FastAPI:
    app = application("whodid", "explore/index.html", {BusyError: 503})

    async def answer(
        request: Request,
        given: Given,
        key: str,
        items_of: Callable[[Iterator[Sentence]], Iterable[str]],
    ) -> Response:
        """Reply with an object whose `key` lists the JSON that the labelled sentences give."""

        def work(job: Job) -> str:
            # An item at a time, since one long call of `dumps` would hold up every other thread.
            items = items_of(given.labelled(job))
            return f'{{"{key}": [{", ".join(items)}]}}'

        reply = await result_of(service.submit(work), request)
        return Response(reply, media_type="application/json")

    @app.post("/label", response_model=Sentences, responses=FAILURES)
    async def label(given: Given, request: Request) -> Response:
        """Find each sentence's frames."""
        return await answer(request, given, "sentences", partial(map, json_of_sentence))

    @app.post("/events", response_model=Events, responses=FAILURES)
    async def events(given: GivenForEvents, request: Request) -> Response:
        """Give a row for each event."""
        table = Tabulating(service.model, given.min_probability)

        def rows(labelled: Iterator[Sentence]) -> Iterator[str]:
            return (json.dumps(row, ensure_ascii=False) for row in table.rows(labelled))

        return await answer(request, given, "events", rows)

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Say which model is loaded, and how many requests are waiting."""
        return {"status": "ok", "model": name, "waiting": service.waiting}

    return app
