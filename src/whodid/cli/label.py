"""`whodid label`."""

from functools import partial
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
    Predicates,
    Rejects,
    Restart,
    Scheduler,
    Sheet,
    TextColumn,
    Tiers,
    To,
    Treebank,
    WhichColumns,
)


def label(
    files: Files = None,
    *,
    text: Text = None,
    model: ModelName = None,
    output: Output = "-",
    to: To = None,
    predicates: Predicates = None,
    verbs_only: VerbsOnly = False,
    spans: Annotated[
        str,
        typer.Option(
            metavar="FROM",
            help="auto: one span an argument, if the model can; tree or input-tree: from the "
            "model's or the input's tree, with continuations; none.",
        ),
    ] = "auto",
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
    """Find who did what to whom. Shows frames on a terminal, and writes JSON Lines to a pipe.

    With -o, a run that was cut short goes on where it stopped when the command is given again.
    """
    from whodid.formats.corpus import output_to, write
    from whodid.formats.registry import HEAD_FORMATS
    from whodid.integrations.terminal import print_frames
    from whodid.models.spans import SPANS
    from whodid.tasks.jobs.labelling import Labelling
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.jobs.sources import Reading

    out = output_to(output, to, None)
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
    if spans in SPANS and out.format in HEAD_FORMATS:
        spans = "none"
    labeller, has_targets = chosen_model(model, frames), out.format == "conll05"
    step = Labelling(labeller, predicates, verbs_only, spans, any_language, has_targets)
    if run.is_on_terminal and to is None:
        run.into(step, print_frames)
    else:
        run.into(step, partial(write, path=output, format=out.format), out)
