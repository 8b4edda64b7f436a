"""The route that answers questions, and the collections that it can search."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Request
from pydantic import BaseModel, Field

from whodid.core.errors import WhodidError
from whodid.models.model import Model
from whodid.server.application import result_of
from whodid.server.labelling import FAILURES, Given
from whodid.tasks.events.table import Tabulating
from whodid.tasks.exploring.collections import Added, Collection, Stored
from whodid.tasks.exploring.filters import Filter, Selection
from whodid.tasks.exploring.graph import graph
from whodid.tasks.questions.asking import LIMIT, Result, asker_of, model_of
from whodid.tasks.serving import Job, Service
from whodid.tasks.store.database import in_memory
from whodid.tasks.store.updating import add_events
from whodid.tasks.store.writing import Writer


@dataclass
class Library:
    """A server's collections. `store_model`, if set, labels the questions put to the store."""

    stored: Stored | None = None
    store_model: Model | None = None
    added: Added = field(default_factory=Added)

    def open_store(self, path: str, *, with_its_model: bool) -> None:
        """Do now whatever would make the first request to a store slow."""
        self.stored = Stored(path)
        with self.stored.opened() as store:
            self.store_model = model_of(store, path) if with_its_model else None
            graph(store, Selection(self.stored.index(store), Filter()), 1000)

    def collection(self, name: str | None) -> Collection:
        """Return the collection of this name. By default, that is the store if there is one."""
        if name == "store" and self.stored is None:
            raise WhodidError("no store is open", "Start with 'whodid serve --events STORE'")
        return self.added if name == "added" or self.stored is None else self.stored


class Question(Given):
    """A question about a collection, or about one of `text`, `texts` and `words`."""

    question: str = Field(examples=["Who handed over the parcel?"])
    limit: Annotated[int, Field(ge=1, le=1000)] = LIMIT
    collection: Literal["store", "added"] | None = Field(
        None, description="By default the store, or without one what was added in the page."
    )


class Answers(BaseModel):
    answers: list[dict[str, Any]] = Field(description="The rows of `whodid ask`, best first.")
    near_misses: list[dict[str, Any]] = Field(description="Only if there is no answer.")


def add_question_route(app: FastAPI, service: Service, library: Library) -> None:
    def from_text(job: Job, given: Question) -> Result:
        table = Tabulating(service.model)
        with closing(in_memory()) as store:
            writer = Writer(store, table.columns)
            add_events(writer, writer.add_file(None, None, "", ""), table, given.labelled(job))
            return asker_of(service.model).answer(store, given.question, given.limit)

    def from_collection(given: Question) -> Result:
        collection = library.collection(given.collection)
        model = (collection is library.stored and library.store_model) or service.model
        with collection.opened() as store:
            result = asker_of(model).answer(store, given.question, given.limit)
            for row in (*result.answers, *result.near_misses):
                row["event_id"] = collection.index(store).id_of(store, row)
        return result

    @app.post("/ask", response_model=Answers, responses=FAILURES)
    async def ask(given: Question, request: Request) -> dict[str, Any]:
        """Answer a question in plain English. This route always needs the token."""
        if given.has_input and given.collection:
            raise WhodidError("the body has both a text and a collection", "Give just one")
        job = service.submit(
            lambda job: from_text(job, given) if given.has_input else from_collection(given)
        )
        return dict((await result_of(job, request))._asdict())
