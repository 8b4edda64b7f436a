"""The `whodid cluster` command, which makes Brown word clusters."""

from collections.abc import Iterator
from typing import Annotated

import typer

from whodid.cli.options import (
    Encoding,
    From,
    Hidden,
    LocalWorkers,
    Scheduler,
    Threads,
    files_argument,
    output_option,
)


def cluster(
    files: Annotated[
        list[str] | None, files_argument("Corpora, or tokenized text with one sentence per line")
    ] = None,
    *,
    output: Annotated[
        str, output_option("OUT", "The paths file to write.", "standard output")
    ] = "-",
    source_format: From = None,
    encoding: Encoding = None,
    hidden: Hidden = False,
    clusters: Annotated[int, typer.Option(metavar="N", help="How many clusters to make.")] = 1000,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Leave out words seen fewer times than this.")
    ] = 2,
    exchange_passes: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="How many passes move words to better clusters. With 0, only Brown's greedy "
            "algorithm runs.",
        ),
    ] = 1,
    threads: Threads = None,
    scheduler: Scheduler = None,
    workers: LocalWorkers = None,
) -> None:
    """Make Brown word clusters from raw text, for 'train --clusters'."""
    from whodid.learn import clusters as brown
    from whodid.tasks.jobs.sources import files_of

    def lines() -> Iterator[brown.ClusteredWord]:  # lazy, so that a bad output path fails at once
        yield from brown.cluster(
            *files_of(files or ["-"], output, format=source_format),
            format=source_format,
            encoding=encoding,
            hidden=hidden,
            clusters=clusters,
            min_count=min_count,
            exchange_passes=exchange_passes,
            threads=threads,
            scheduler=scheduler,
            workers=workers,
        )

    brown.write_paths(lines(), output)
