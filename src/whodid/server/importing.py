"""The route through which the workbench's page adds a file to the project."""

from fastapi import FastAPI, Request
from starlette.concurrency import run_in_threadpool

from whodid.server.bodies import Upload, uploaded
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.importing import bring_in


def add_import_routes(app: FastAPI, bench: Workbench) -> None:
    def add(file: Upload) -> dict[str, int]:
        before = bench.state()["total"]
        bring_in(bench.project, [str(file.path)], Reading(), bench.annotator)
        bench.update_inventory()
        bench.rank()
        return {"added": bench.state()["total"] - before}

    @app.post("/api/import")
    async def import_file(request: Request, name: str) -> dict[str, int]:
        """The body is the file itself."""
        async with uploaded(request, name) as file:
            return await run_in_threadpool(add, file)
