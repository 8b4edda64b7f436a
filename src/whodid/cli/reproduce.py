"""The `whodid reproduce` command, which runs the published experiments."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from whodid.cli.options import Cores, LocalWorkers, Scheduler, output_option


def reproduce(
    config: Annotated[
        str, typer.Argument(metavar="CONFIG", help="A TOML file, such as experiments/public.toml.")
    ],
    *,
    output: Annotated[
        str,
        output_option("FOLDER", "The folder for tables and plots. Finished runs in it are reused."),
    ],
    data: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="The folder that CONFIG's paths are relative to.",
            show_default="CONFIG's folder",
        ),
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="LIST", help="Run only these corpora, such as en,fi.")
    ] = None,
    threads: Cores = None,
    scheduler: Scheduler = None,
    workers: LocalWorkers = None,
) -> None:
    """Run the experiments of Gormley et al. (2014), and write their tables and plots."""
    from whodid.experiments.config import read_studies
    from whodid.experiments.plots import require_matplotlib
    from whodid.experiments.report import write_report
    from whodid.experiments.reproduce import reproduce
    from whodid.runtime.dask_cluster import joined
    from whodid.runtime.guard import reserve
    from whodid.runtime.threads import core_count

    studies = read_studies(config, data, list(dict.fromkeys(only.split(","))) if only else [])
    if any("figure3" in study.parts for study in studies):
        require_matplotlib()
    if Path(output).is_dir():
        for name in "tables.md", "tables.json", "figure3.png":
            reserve(Path(output, name))
    with joined(scheduler, workers):
        results = reproduce(studies, Path(output), core_count(threads))
    logging.getLogger(__name__).info("Wrote %s.", write_report(studies, results, Path(output)))
