"""The routes through which the workbench's page adds files, and gets its ELAN files back."""

from typing import Annotated, Any

from fastapi import FastAPI, Path, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from whodid.server.bodies import uploaded
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.elan_files import kept_file
from whodid.tasks.workbench.importing import bring_in
from whodid.tasks.workbench.preview import preview_of

Tiers = Annotated[str, Query(description="A line for each ELAN tier, such as words=mot.")]


def add_import_routes(app: FastAPI, bench: Workbench) -> None:
    """Add the routes for importing files. A request's body is the file itself."""

    def add(file: str, reading: Reading) -> dict[str, str]:
        report = bring_in(bench.project, [file], reading, bench.annotator, again=True)
        bench.update_inventory()
        bench.rank()
        return {"report": report}

    @app.post("/api/import")
    async def import_file(request: Request, name: str, tiers: Tiers = "") -> dict[str, str]:
        async with uploaded(request, name) as file:
            return await run_in_threadpool(add, str(file.path), _reading(tiers))

    @app.post("/api/import/preview")
    async def preview(request: Request, name: str, tiers: Tiers = "") -> dict[str, Any] | None:
        async with uploaded(request, name) as file:
            return await run_in_threadpool(
                preview_of, bench.project, str(file.path), _reading(tiers)
            )

    @app.get("/api/elan/{key}")
    def elan_file(key: Annotated[int, Path(ge=0, lt=2**62)]) -> Response:
        return Response(kept_file(bench.project, key), media_type="application/octet-stream")


def _reading(tiers: str) -> Reading:
    return Reading(tiers=tiers.split("\n") if tiers else None)
