"""`whodid label`."""

import logging
import os
import sys
from functools import partial
from typing import Annotated

import typer

from whodid.cli.options import (
    BUNDLED,
    Cores,
    From,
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
    files_argument,
    model_option,
)
from whodid.core.errors import Place, WhodidError

logger = logging.getLogger(__name__)


def label(
    files: Annotated[list[str] | None, files_argument("Text, corpora or folders of them")] = None,
    *,
    text: Annotated[str | None, typer.Option(help="Label this text, not files.")] = None,
    model: Annotated[
        str | None,
        model_option(
            "A name from 'whodid models', or a folder that 'whodid train' wrote.", BUNDLED
        ),
    ] = None,
    output: Output = "-",
    to: To = None,
    predicates: Predicates = None,
    verbs_only: Annotated[
        bool, typer.Option("--verbs-only", help="Find verbal predicates only.")
    ] = False,
    spans: Annotated[
        str,
        typer.Option(
            metavar="FROM",
            help="auto: one span an argument, if the model can; tree or input-tree: from the "
            "model's or the input's tree, with continuations; none.",
        ),
    ] = "auto",
    any_language: Annotated[
        bool,
        typer.Option("--any-language", help="Let a model of English label other languages too."),
    ] = False,
    source_format: From = None,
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
    from whodid.formats.corpus import HEAD_FORMATS, output_to, write
    from whodid.integrations.terminal import print_frames
    from whodid.models import english, ready
    from whodid.models.model import load
    from whodid.models.spans import SPANS
    from whodid.runtime.dask_cluster import joined
    from whodid.runtime.threads import core_count
    from whodid.tasks.jobs import labelling
    from whodid.tasks.jobs.rejects import rejects_path
    from whodid.tasks.jobs.sources import Reading, files_of

    if text is not None and files:
        raise WhodidError("both --text and files were given", "Give one or the other")
    if text is not None and treebank is not None:
        logger.warning("--treebank has no effect on --text. Give the file of trees as FILE.")
    if text is None and not files and sys.stdin.isatty():
        raise WhodidError("there is nothing to label", "Give files, a pipe or --text")
    if files and len(files) == 1 and " " in files[0] and not os.path.lexists(files[0]):
        raise WhodidError(
            "cannot be read (No such file or directory)",
            "Check the path, or give --text to label these words themselves",
            Place(files[0]),
        )
    out, rejects = output_to(output, to, None), rejects_path(on_error, rejects, output)
    labeller = english.english() if model is None else load(model)
    if spans in SPANS and out.format in HEAD_FORMATS:
        spans = "none"
    step = labelling.Labelling(
        labeller, predicates, verbs_only, spans, any_language, out.format == "conll05"
    )
    to_terminal = output == "-" and sys.stdout.isatty()
    shows_frames = to_terminal and to is None

    if text is not None:
        sentences = step.stream(text, threads)
        step.announce(predicates or "find", None)
        print_frames(sentences) if shows_frames else write(sentences, output, out.format)
        if predicates == "given":
            labelling.warn_of_no_predicates()
        return

    # None: the predicted columns if the file has any.
    follows_model = predicted_columns is None and labeller.predicted_columns
    reading = Reading(source_format, None if follows_model else bool(predicted_columns), treebank)
    files = files_of(files or ["-"], output, rejects)
    with (
        labelling.labelling_job(step, files, reading, core_count(threads), rejects) as job,
        joined(scheduler, workers),
    ):
        job.shows_progress = not to_terminal
        if shows_frames:
            print_frames(job.sentences())
        else:
            folder = ready.bundled("english") if model is None else ready.folder_of(model)
            identity = partial(labelling.identity_of, step, folder, files, reading)
            labelling.write_resumably(job, output, out, identity, restart=restart)
