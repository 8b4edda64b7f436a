"""`whodid events`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from whodid.cli.labelling import (
    AnyLanguage,
    Files,
    LabellingRun,
    ModelName,
    OwnFrames,
    Text,
    VerbsOnly,
    chosen_model,
)
from whodid.cli.options import (
    Abbreviations,
    Cores,
    Encoding,
    From,
    Hidden,
    IdColumn,
    LocalWorkers,
    OnError,
    Output,
    Rejects,
    Restart,
    Scheduler,
    Sheet,
    TextColumn,
    Tiers,
    Treebank,
    WhichColumns,
)
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence


def events(
    files: Files = None,
    *,
    text: Text = None,
    model: ModelName = None,
    output: Output = "-",
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="csv, tsv, xlsx, jsonl, parquet, sqlite or graphml. By default, as -o ends.",
        ),
    ] = None,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Leave out rows that are less sure, from 0 to 1.")
    ] = 0.0,
    triples: Annotated[
        bool, typer.Option("--triples", help="Write a subject, a relation and an object a row.")
    ] = False,
    links: Annotated[
        bool, typer.Option("--links", help="Add VerbNet's and FrameNet's names.")
    ] = False,
    date_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A table's column with each document's date, which gives 'yesterday' a date.",
        ),
    ] = None,
    split_lists: Annotated[
        bool,
        typer.Option("--split-lists", help="Give each item of 'a drill and two radios' a row."),
    ] = False,
    keep_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Copy this column of the input to each row. Repeatable."),
    ] = None,
    predicates: Annotated[
        str | None,
        typer.Option(
            metavar="given|find",
            help="Label anew the sentences that have frames, and do not keep those.",
        ),
    ] = None,
    verbs_only: VerbsOnly = False,
    frames: OwnFrames = None,
    any_language: AnyLanguage = False,
    source_format: From = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: Sheet = None,
    tiers: Tiers = None,
    encoding: Encoding = None,
    hidden: Hidden = False,
    abbreviations: Abbreviations = None,
    predicted_columns: WhichColumns = None,
    treebank: Treebank = None,
    threads: Cores = None,
    on_error: OnError = "stop",
    rejects: Rejects = None,
    restart: Restart = False,
    scheduler: Scheduler = None,
    workers: LocalWorkers = None,
) -> None:
    """Make a table with a row for each event: who did what to whom, and whether it happened.

    It takes what 'whodid label' takes, or what that wrote. A pipe gets JSON Lines.
    """
    from whodid.formats.tables.writers import table_format, write_table
    from whodid.integrations.terminal import print_rows
    from whodid.tasks.events.table import Tabulating
    from whodid.tasks.jobs.labelling import Labelling
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.jobs.sources import Reading
    from whodid.tasks.store.updating import Update

    format = table_format(output, to)
    if format == "graphml" and not triples:
        raise WhodidError(
            "GraphML holds a graph of triples, not a table of events", "Add --triples"
        )
    run = LabellingRun(
        files=files,
        text=text,
        reading=Reading(
            source_format,
            predicted_columns,
            treebank,
            text_column,
            id_column,
            encoding=encoding,
            hidden=hidden,
            sheet=sheet,
            tiers=tiers,
            kept_columns=tuple(filter(None, [*(keep_column or ()), date_column])),
            abbreviations=abbreviations,
        ),
        model=model,
        frames=frames,
        output=output,
        threads=threads,
        rejects=rejects_path(on_error, rejects, output),
        restart=restart,
        scheduler=scheduler,
        workers=workers,
    )
    labeller = chosen_model(model, frames)
    table = Tabulating(
        labeller,
        min_probability,
        links=links,
        as_triples=triples,
        split_lists=split_lists,
        keep_columns=tuple(keep_column or ()),
        date_column=date_column,
    )

    def write(sentences: Iterator[Sentence]) -> None:
        if run.is_on_terminal and to is None:
            print_rows(table.rows(sentences))
        else:
            fitted, sentences = table.fitted_to(sentences)
            write_table(fitted.rows(sentences), fitted.columns, output, format)

    step = Labelling(
        table.labeller, predicates, verbs_only, "auto", any_language, keeps_frames=not predicates
    )
    if format == "sqlite":
        update = Update(output, table, model, frames)
        run.into(step, update.write_text, update=update)
    else:
        run.into(step, write)
