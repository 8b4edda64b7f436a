"""The `whodid label` command, which finds the frames in text."""

from functools import partial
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
    Predicates,
    Rejects,
    Restart,
    Scheduler,
    To,
    Treebank,
    WhichColumns,
    with_input_options,
)


@with_input_options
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
            help="Where spans come from. auto: one span per argument, if the model can; tree or "
            "input-tree: from the model's or the input's tree, with continuations; none: no spans.",
        ),
    ] = "auto",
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
    """Find who did what to whom. A terminal shows the frames, and a pipe gets JSON Lines.

    With -o, an interrupted run resumes when you give the same command again.
    """
    from whodid.formats.corpus import output_to, write
    from whodid.formats.registry import HEAD_FORMATS
    from whodid.models.spans import SPANS
    from whodid.tasks.jobs.labelling import Labelling
    from whodid.tasks.jobs.rejects import rejects_path

    out = output_to(output, to, None)
    run = LabellingRun(
        files=files,
        text=text,
        reading=inputs.reading(predicted_columns=predicted_columns, treebank=treebank),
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
        from whodid.integrations.terminal import print_frames  # slow to import

        run.into(step, print_frames)
    else:
        run.into(step, partial(write, path=output, format=out.format), out)
