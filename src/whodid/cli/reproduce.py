"""`whodid reproduce`."""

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
        str, output_option("FOLDER", "For tables and plots. Its runs are not redone.")
    ],
    data: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER", help="Where CONFIG's paths start.", show_default="CONFIG's folder"
        ),
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="LIST", help="Only these corpora, such as en,fi.")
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
    for name in ("tables.md", "tables.json", "figure3.png") if Path(output).is_dir() else ():
        reserve(Path(output, name))
    with joined(scheduler, workers):
        results = reproduce(studies, Path(output), core_count(threads))
    logging.getLogger(__name__).info("Wrote %s.", write_report(studies, results, Path(output)))
