"""The routes of `whodid serve`."""

import asyncio
import json
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.server.application import Body, application
from whodid.tasks.events.table import Tabulating
from whodid.tasks.serving import BusyError, Request, Service


class Given(Body):
    """One of `text`, `texts` and `words`."""

    text: str | None = Field(None, examples=["The clerk handed the parcel to a courier."])
    texts: list[str] | None = Field(None, description="Each one's place is its document.")
    words: list[list[str]] | None = Field(None, description="Sentences that are split already.")
    verbs_only: bool = False
    any_language: bool = False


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
    503: "Too many are waiting",
}
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": cause} for status, cause in _CAUSES.items()
}


def labelling_app(service: Service, name: str) -> FastAPI:
    app = application("whodid", "try.html", {BusyError: 503})

    async def answer(given: Given, reply: Callable[[list[Sentence]], object]) -> Response:
        words = None if given.words is None else [Sentence(tuple(own)) for own in given.words]
        inputs = [own for own in (given.text, given.texts, words) if own is not None]
        if len(inputs) != 1:
            raise WhodidError("the body needs one of text, texts and words", "Give just one")

        def render(labelled: list[Sentence]) -> str:
            return json.dumps(reply(labelled), ensure_ascii=False)

        pending = service.submit(Request(inputs[0], render, given.verbs_only, given.any_language))
        return Response(await asyncio.wrap_future(pending), media_type="application/json")

    @app.post("/label", response_model=Sentences, responses=_FAILURES)
    async def label(given: Given) -> Response:
        """Find each sentence's frames."""
        return await answer(given, lambda found: {"sentences": [s.to_dict() for s in found]})

    @app.post("/events", response_model=Events, responses=_FAILURES)
    async def events(given: GivenForEvents) -> Response:
        """Give a row for each event."""
        table = Tabulating(service.model, given.min_probability)
        return await answer(given, lambda found: {"events": list(table.rows(found))})

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Say which model is loaded, and how many requests are waiting."""
        return {"status": "ok", "model": name, "waiting": service.waiting}

    return app
