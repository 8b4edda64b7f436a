"""The routes of `whodid annotate`."""

from typing import Annotated, Any, Literal

from fastapi import FastAPI, Path, Query
from fastapi.responses import StreamingResponse

from whodid.core.errors import Place
from whodid.formats.jsonl.reader import sentence_of
from whodid.formats.project.database import NotSavedError
from whodid.server.application import application
from whodid.server.bodies import Body
from whodid.tasks.workbench.bench import ConflictError, MissingError, Workbench
from whodid.tasks.workbench.rewording import join_words, split_word

Json = dict[str, Any]
Id = Annotated[int, Path(ge=0, lt=2**62)]


class Edit(Body):
    version: int
    status: Literal["open", "draft", "done", "skipped"]
    sentence: Json
    note: str = ""
    settling: bool = False


class AtWord(Body):
    sentence: Json
    index: int


class Split(AtWord):
    parts: list[str]


class Join(AtWord):
    end: int


class Role(Body):
    name: str
    meaning: str


class Roleset(Body):
    id: str
    gloss: str
    words: str
    roles: dict[Literal["0", "1", "2", "3", "4", "5"], str]


class Inventory(Body):
    roles: list[Role]
    rolesets: list[Roleset]
    version: int


def workbench_app(bench: Workbench) -> FastAPI:
    statuses = {MissingError: 404, ConflictError: 409, NotSavedError: 507}
    app, place = application("whodid annotate", "annotate.html", statuses), Place("the sentence")
    app.get("/api/state")(bench.state)
    app.get("/api/next")(bench.next)
    app.get("/api/inventory")(bench.inventory)
    app.get("/api/rolesets")(bench.rolesets)
    app.get("/api/disagreements")(bench.disagreements)

    @app.put("/api/inventory")
    def define(given: Inventory) -> Json:
        return bench.define(**given.model_dump())

    @app.get("/api/sentences")
    def search(
        text: str = "", status: str = "", after: Annotated[int, Query(ge=0, lt=2**62)] = 0
    ) -> list[Json]:
        return bench.search(text, status, after)

    @app.get("/api/sentences/{at}")
    def sentence(at: Id, settling: bool = False) -> Json:
        return bench.sentence(at, settling=settling)

    @app.put("/api/sentences/{at}")
    def save(at: Id, edit: Edit) -> Json:
        values = edit.version, edit.status, edit.sentence, edit.note
        return {"version": bench.save(at, *values, settling=edit.settling)}

    @app.post("/api/guess")
    def guess(given: AtWord) -> Json:
        return bench.guess(given.sentence, given.index)

    @app.post("/api/split")
    def split(given: Split) -> Json:
        return bench.shown(split_word(sentence_of(given.sentence, place), given.index, given.parts))

    @app.post("/api/join")
    def join(given: Join) -> Json:
        return bench.shown(join_words(sentence_of(given.sentence, place), (given.index, given.end)))

    @app.post("/api/retrain")
    def retrain() -> Json:
        bench.learner.start("retrain", "rank")
        return bench.state()

    @app.get("/api/export")
    def export() -> StreamingResponse:
        return StreamingResponse(bench.export(), media_type="application/jsonl")

    return app
