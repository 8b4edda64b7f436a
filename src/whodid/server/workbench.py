"""The routes of `whodid annotate`."""

from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, Path, Query
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field

from whodid.core.errors import NotSavedError
from whodid.server.application import application
from whodid.server.bodies import Body
from whodid.server.importing import add_import_routes
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.edits import Change
from whodid.tasks.workbench.errors import ConflictError, MissingError, StaleTabError
from whodid.tasks.workbench.inventory import Table, change_row, inventory_of, matching
from whodid.tasks.workbench.labels import Save, sentence_sent
from whodid.tasks.workbench.progress import exported, progress_of
from whodid.tasks.workbench.sentences import search, set_removed

Json = dict[str, Any]
Id = Annotated[int, Path(ge=0, lt=2**62)]

_STATUSES = {MissingError: 404, ConflictError: 409, StaleTabError: 412, NotSavedError: 507}


class Edit(Body):
    """The sentence as the page shows it, and any change to make to it before it is saved."""

    model_config = ConfigDict(strict=False)  # In strict mode, JSON could not become a dataclass.

    version: int
    status: Literal["open", "draft", "done", "skipped"]
    sentence: Json
    note: str = ""
    change: Change | None = None
    settling: bool = False
    basis: int | None = None


class Removal(Body):
    is_removed: bool


class Role(Body):
    name: str
    meaning: str
    key: Annotated[str, Field(max_length=1)]


class Roleset(Body):
    id: str
    gloss: str
    words: str
    roles: dict[Literal["0", "1", "2", "3", "4", "5"], str]


class RoleChange(Body):
    before: Role | None = None
    after: Role | None = None
    position: int | None = None


class RolesetChange(Body):
    before: Roleset | None = None
    after: Roleset | None = None
    position: int | None = None


class ModelChoice(Body):
    start: str


def workbench_app(bench: Workbench) -> FastAPI:
    def refuse_stale_tab(whodid_workbench: Annotated[str | None, Header()] = None) -> None:
        if whodid_workbench not in (None, bench.identity):
            raise StaleTabError(
                "this tab was opened for another annotator or project, and whodid was restarted "
                f"for {bench.annotator}",
                "Start whodid as before to go on here, or reload the page",
            )

    app = application("whodid annotate", "workbench/index.html", _STATUSES)
    app.router.dependencies.append(Depends(refuse_stale_tab))
    app.get("/api/state")(bench.state)
    _add_sentence_routes(app, bench)
    _add_inventory_routes(app, bench)
    _add_progress_routes(app, bench)
    add_import_routes(app, bench)
    return app


def _add_sentence_routes(app: FastAPI, bench: Workbench) -> None:
    app.get("/api/next")(bench.next)
    app.get("/api/disagreements")(bench.disagreements)

    @app.get("/api/sentences")
    def list_sentences(
        text: str = "", status: str = "", after: Annotated[int, Query(ge=0, lt=2**62)] = 0
    ) -> list[Json]:
        return search(bench.project, bench.annotator, text, status, after)

    @app.get("/api/sentences/{at}")
    def get_sentence(at: Id, settling: bool = False) -> Json:
        return bench.sentence(at, settling=settling)

    @app.put("/api/sentences/{at}")
    def save_sentence(at: Id, edit: Edit) -> Json:
        save = Save(
            version=edit.version,
            status=edit.status,
            sentence=sentence_sent(edit.sentence),
            note=edit.note,
            basis=edit.basis,
        )
        return bench.save(at, save, edit.change, settling=edit.settling)

    @app.put("/api/sentences/{at}/removal")
    def remove_sentence(at: Id, removal: Removal) -> None:
        set_removed(bench.project, at, is_removed=removal.is_removed)


def _add_inventory_routes(app: FastAPI, bench: Workbench) -> None:
    def change(table: Table, given: RoleChange | RolesetChange) -> Json:
        change_row(bench.project, table, **given.model_dump())
        return inventory_of(bench.project)

    @app.get("/api/inventory")
    def get_inventory() -> Json:
        return inventory_of(bench.project)

    @app.patch("/api/inventory/roles")
    def change_role(given: RoleChange) -> Json:
        return change("roles", given)

    @app.patch("/api/inventory/rolesets")
    def change_roleset(given: RolesetChange) -> Json:
        inventory = change("rolesets", given)
        bench.forget_rolesets()
        return inventory

    @app.get("/api/rolesets")
    def find_rolesets(word: str, query: str) -> list[Json]:
        return matching(bench.rolesets, word, query)


def _add_progress_routes(app: FastAPI, bench: Workbench) -> None:
    @app.get("/api/progress")
    def get_progress() -> Json:
        return progress_of(bench.project)

    @app.post("/api/retrain")
    def retrain() -> Json:
        bench.learner.start("retrain", "rank")
        return bench.state()

    @app.put("/api/model")
    def use_model(choice: ModelChoice) -> None:
        bench.use_model(choice.start)

    @app.get("/api/export")
    def export(unfinished: bool = False) -> StreamingResponse:
        lines = exported(bench.project, unfinished=unfinished)
        return StreamingResponse(lines, media_type="application/jsonl")
