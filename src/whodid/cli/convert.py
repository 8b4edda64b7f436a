"""The `whodid convert` command, which writes files in another format."""

import sys
from typing import Annotated

import typer

from whodid.cli.options import (
    Cores,
    InputOptions,
    OnError,
    Output,
    PredictedColumns,
    Rejects,
    To,
    Treebank,
    files_argument,
    with_input_options,
)
from whodid.core.errors import WhodidError


@with_input_options
def convert(
    files: Annotated[list[str] | None, files_argument("Corpora, text or folders of them")] = None,
    *,
    output: Output = "-",
    to: To = None,
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The output format's layout. See docs/formats.md."),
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
    inputs: InputOptions,
    predicted_columns: PredictedColumns = False,
    treebank: Treebank = None,
    threads: Cores = None,
    on_error: OnError = "stop",
    rejects: Rejects = None,
) -> None:
    """Write files in another format, and report what that format cannot hold.

    If the format needs spans and a file has heads, or the reverse, they are derived from the file's
    trees. With --to elan, tiers of frames are added to copies of your ELAN files, in the folder
    given by -o.
    """
    from whodid.formats.corpus import output_to
    from whodid.formats.registry import format_of_ending
    from whodid.runtime.threads import core_count
    from whodid.tasks.jobs.converting import converting_job
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.jobs.sources import files_of

    reading = inputs.reading(predicted_columns=predicted_columns, treebank=treebank)
    if (to or format_of_ending(output)) == "elan":
        from whodid.tasks.workbench.elan_files import write_elan

        files = files_of(files or ["-"], format=reading.format)
        write_elan(files, files_of(original or []), reading, output)
        return
    if original:
        raise WhodidError("--original is only for writing ELAN", "Add --to elan")
    out, rejects = output_to(output, to, layout), rejects_path(on_error, rejects, output)
    files = files_of(files or ["-"], output, rejects, format=reading.format)
    job = converting_job(files, reading, out.format, head_rules, core_count(threads), rejects)
    job.shows_progress = not (output == "-" and sys.stdout.isatty())
    job.write(output, out)
