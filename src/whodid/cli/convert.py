"""`whodid convert`."""

import sys
from typing import Annotated

import typer

from whodid.cli.options import (
    Abbreviations,
    Cores,
    Encoding,
    From,
    Hidden,
    IdColumn,
    OnError,
    Output,
    PredictedColumns,
    Rejects,
    Sheet,
    TextColumn,
    Tiers,
    To,
    Treebank,
    files_argument,
)
from whodid.core.errors import WhodidError


def convert(
    files: Annotated[list[str] | None, files_argument("Corpora, text or folders of them")] = None,
    *,
    output: Output = "-",
    to: To = None,
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of the output format's layouts (docs/formats.md)."),
    ] = None,
    head_rules: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="Turn constituent trees into dependencies by these rules: english, chinese or "
            "your own. Default: those that fit the labels, where the output needs heads.",
        ),
    ] = None,
    original: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="With --to elan, an ELAN file that the sentences came from, unless their project "
            "keeps it. Repeatable.",
        ),
    ] = None,
    source_format: From = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
    tiers: Tiers = None,
    encoding: Encoding = None,
    hidden: Hidden = False,
    abbreviations: Abbreviations = None,
    predicted_columns: PredictedColumns = False,
    treebank: Treebank = None,
    threads: Cores = None,
    on_error: OnError = "stop",
    rejects: Rejects = None,
) -> None:
    """Write files in another format, saying what that format cannot hold.

    Where it needs spans and a file has heads, or the reverse, the file's trees supply them.
    With --to elan, it adds tiers of frames to copies of your ELAN files, in the folder -o.
    """
    from whodid.formats.corpus import output_to
    from whodid.formats.registry import format_of_ending
    from whodid.runtime.threads import core_count
    from whodid.tasks.jobs.converting import converting_job
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.jobs.sources import Reading, files_of

    reading = Reading(
        source_format,
        predicted_columns,
        treebank,
        text_column,
        id_column,
        encoding=encoding,
        hidden=hidden,
        sheet=sheet,
        tiers=tiers,
        abbreviations=abbreviations,
    )
    if (to or format_of_ending(output)) == "elan":
        from whodid.tasks.workbench.elan_files import write_elan

        files = files_of(files or ["-"], format=source_format)
        write_elan(files, files_of(original or []), reading, output)
        return
    if original:
        raise WhodidError("--original is only for writing ELAN", "Add --to elan")
    out, rejects = output_to(output, to, layout), rejects_path(on_error, rejects, output)
    files = files_of(files or ["-"], output, rejects, format=source_format)
    job = converting_job(files, reading, out.format, head_rules, core_count(threads), rejects)
    job.shows_progress = not (output == "-" and sys.stdout.isatty())
    job.write(output, out)
