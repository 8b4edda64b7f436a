"""The `whodid events` command, which makes a table of events."""

from collections.abc import Iterator
from typing import Annotated

import typer

from whodid.cli.labelling import (
    AnyLanguage,
    ExtraFrames,
    Files,
    LabellingRun,
    ModelName,
    Text,
    VerbsOnly,
    chosen_model,
)
from whodid.cli.options import (
    Cores,
    InputOptions,
    LocalWorkers,
    OnError,
    Output,
    Rejects,
    Restart,
    Scheduler,
    Treebank,
    WhichColumns,
    with_input_options,
)
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence


@with_input_options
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
            help="The table's format: csv, tsv, xlsx, jsonl, parquet, sqlite or graphml. "
            "By default, the file's extension decides.",
        ),
    ] = None,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Leave out rows below this probability (0 to 1).")
    ] = 0.0,
    triples: Annotated[
        bool, typer.Option("--triples", help="Write rows of subject, relation and object.")
    ] = False,
    links: Annotated[
        bool, typer.Option("--links", help="Add each event's VerbNet class and FrameNet frame.")
    ] = False,
    date_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The column with each document's date, used to resolve words like 'yesterday'.",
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
            help="Label sentences again even if they have frames, using the given predicates or "
            "finding new ones.",
        ),
    ] = None,
    verbs_only: VerbsOnly = False,
    frames: ExtraFrames = None,
    any_language: AnyLanguage = False,
    inputs: InputOptions,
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

    The input is anything that 'whodid label' reads or writes. A pipe gets JSON Lines.
    """
    from whodid.formats.tables.writers import table_format, write_table
    from whodid.tasks.events.table import Tabulating
    from whodid.tasks.jobs.labelling import Labelling
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.store.updating import Update

    format = table_format(output, to)
    if format == "graphml" and not triples:
        raise WhodidError(
            "GraphML holds a graph of triples, not a table of events", "Add --triples"
        )
    run = LabellingRun(
        files=files,
        text=text,
        reading=inputs.reading(
            predicted_columns=predicted_columns,
            treebank=treebank,
            kept_columns=tuple(filter(None, [*(keep_column or ()), date_column])),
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
            from whodid.integrations.terminal import print_rows  # slow to import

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
