"""The `whodid serve` and `whodid annotate` commands, which start local web servers."""

from pathlib import Path
from typing import Annotated

import typer

from whodid.cli.labelling import ExtraFrames, ModelName, chosen_model
from whodid.cli.options import (
    InputOptions,
    Threads,
    model_option,
    with_input_options,
)
from whodid.core.errors import Place, WhodidError

Host = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS",
        help="Where to listen. On any address but loopback, every request needs the token.",
    ),
]
Port = Annotated[int, typer.Option(metavar="N", help="The port to listen on. 0 picks a free one.")]
Browser = Annotated[
    bool | None,
    typer.Option(
        "--browser/--no-browser",
        help="Open the page in a browser. By default, it opens when started from a terminal.",
        show_default=False,
    ),
]


def serve(
    *,
    events: Annotated[
        str | None,
        typer.Option(
            metavar="STORE",
            help="A store to explore and ask, from 'whodid events FILE... -o OUT.sqlite'.",
        ),
    ] = None,
    model: ModelName = None,
    frames: ExtraFrames = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    browser: Browser = None,
    threads: Threads = None,
) -> None:
    """Explore documents in the browser, and label or ask over HTTP."""
    from whodid.runtime.threads import thread_count
    from whodid.server.asking import Library
    from whodid.server.exploring import add_explorer_routes
    from whodid.server.labelling import OPEN_PATHS, labelling_app
    from whodid.server.running import listen, run
    from whodid.tasks.serving import Service

    service = Service(chosen_model(model, frames).keeping_vectors(), thread_count(threads))
    app, listener = labelling_app(service, Path(model or "english").name), listen(host, port)
    try:
        add_explorer_routes(app, service, library := Library())
        if events is not None:
            library.open_store(events, with_its_model=model is None)
        run(app, listener, open_paths=OPEN_PATHS, browser=browser, on_stop=service.stop_within)
    finally:
        service.close()


@with_input_options
def annotate(
    project: Annotated[
        str,
        typer.Argument(
            metavar="PROJECT",
            help="The project file, such as stories.whodid. It is created if needed.",
        ),
    ],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="Text, documents, corpora or other projects to add.",
            show_default=False,
        ),
    ] = None,
    *,
    model: Annotated[
        str | None,
        model_option(
            "The model that proposes frames and is trained further.", "the project's own, or none"
        ),
    ] = None,
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="The name under which your labels are saved.")
    ] = "annotator",
    host: Host = "127.0.0.1",
    port: Port = 8001,
    browser: Browser = None,
    inputs: InputOptions,
) -> None:
    """Label sentences in the browser, with a model that learns as you go."""
    from whodid.formats.project.database import ENDING
    from whodid.models.loading import load
    from whodid.server.running import listen, run
    from whodid.server.workbench import workbench_app
    from whodid.tasks.jobs.sources import files_of
    from whodid.tasks.workbench.bench import Workbench
    from whodid.tasks.workbench.importing import bring_in

    if not project.lower().endswith(ENDING):
        remedy = "Name the project first, and any files to label after it"
        raise WhodidError(f"a project's name ends in {ENDING}", remedy, Place(project))
    if not annotator.strip():
        raise WhodidError("--annotator is empty", "Give a name")
    if model is not None:
        load(model)  # refuses a wrong name before the project is touched
    listener = listen(host, port)
    others = [
        file for file in files_of(files or []) if Path(file).resolve() != Path(project).resolve()
    ]
    reading = inputs.reading()
    bring_in(project, others, reading, annotator)
    bench = Workbench(project, annotator, model)
    bench.rank()
    try:
        run(workbench_app(bench), listener, browser=browser)
    finally:
        bench.learner.stop()
