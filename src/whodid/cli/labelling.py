"""The options and the labelling run that `label` and `events` share."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from whodid.cli.options import BUNDLED, files_argument, model_option
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence

if TYPE_CHECKING:
    from whodid.formats.base import Output
    from whodid.models.model import Model
    from whodid.tasks.jobs.labelling import Labelling
    from whodid.tasks.jobs.sources import Reading
    from whodid.tasks.store.updating import Update

logger = logging.getLogger(__name__)

Files = Annotated[list[str] | None, files_argument("Text, documents, corpora or folders of them")]
Text = Annotated[str | None, typer.Option(help="Label this text, not files.")]
ModelName = Annotated[
    str | None,
    model_option("A name from 'whodid models', or a folder that 'whodid train' wrote.", BUNDLED),
]
ExtraFrames = Annotated[
    str | None,
    typer.Option(
        "--frames", metavar="PATH", help="Rolesets of your own: a table, or PropBank frame files."
    ),
]
VerbsOnly = Annotated[bool, typer.Option("--verbs-only", help="Find verbal predicates only.")]
AnyLanguage = Annotated[
    bool, typer.Option("--any-language", help="Let a model of English label other languages too.")
]


def chosen_model(name: str | None, frames: str | None) -> "Model":
    from whodid.models.english import english
    from whodid.models.loading import load

    model = english() if name is None else load(name)
    gc.freeze()  # The model lasts as long as the command, so the collector need not search it.
    return model if frames is None else model.with_frames(frames)


@dataclass(frozen=True, kw_only=True)
class LabellingRun:
    files: list[str] | None
    text: str | None
    reading: "Reading"  # `predicted_columns` is None if it is to follow the model
    model: str | None
    frames: str | None
    output: str
    threads: int | None
    rejects: str | None
    restart: bool
    scheduler: str | None
    workers: int | None

    def __post_init__(self) -> None:
        files = self.files
        if self.text is not None and files:
            raise WhodidError("both --text and files were given", "Give one or the other")
        if self.text is not None and self.reading.treebank is not None:
            logger.warning("--treebank has no effect on --text. Give the file of trees as FILE.")
        if self.text is None and not files and sys.stdin.isatty():
            raise WhodidError("there is nothing to label", "Give files, a pipe or --text")
        if files and len(files) == 1 and " " in files[0] and not os.path.lexists(files[0]):
            raise WhodidError(
                "cannot be read (No such file or directory)",
                "Check the path, or give --text to label these words themselves",
                Place(files[0]),
            )

    @property
    def is_on_terminal(self) -> bool:
        return self.output == "-" and sys.stdout.isatty()

    def into(
        self,
        step: "Labelling",
        consume: Callable[[Iterator[Sentence]], None],
        out: "Output | None" = None,
        update: "Update | None" = None,
    ) -> None:
        """Label the text or the files, and pass the sentences to `consume`.

        For files, `out` replaces `consume`, and the workers render what they label. An `update` of
        a store also replaces it, and then only new and changed files are labelled.
        """
        from whodid.models import ready
        from whodid.runtime.dask_cluster import joined
        from whodid.runtime.threads import core_count
        from whodid.tasks.jobs import labelling
        from whodid.tasks.jobs.sources import files_of

        if self.text is not None:
            sentences = step.stream(self.text, self.threads, self.reading.abbreviations)
            step.announce(step.predicates or "find", None)
            consume(sentences)
            if step.predicates == "given":
                labelling.warn_of_no_predicates()
            return
        reading, cores = self.reading, core_count(self.threads)
        if reading.predicted_columns is None and not step.model.predicted_columns:
            reading = replace(reading, predicted_columns=False)
        files = files_of(self.files or ["-"], self.output, self.rejects, format=reading.format)
        folder = ready.bundled("english") if self.model is None else ready.folder_of(self.model)
        identity = partial(labelling.identity_of, step, folder, self.frames, files, reading)
        if update:
            files = list(dict.fromkeys(files))  # a store holds each file once
            options = labelling.identity_of(step, folder, self.frames, (), reading)
            reading = replace(reading, skipped=update.unchanged(files, options))
        with (
            labelling.labelling_job(step, files, reading, cores, self.rejects) as job,
            joined(self.scheduler, self.workers),
            closing(job.sentences()) as labelled,
            closing(job.sentences_with_files()) as labelled_with_files,
        ):
            job.shows_progress = not self.is_on_terminal
            write = partial(job.write, self.output, out) if out else partial(consume, labelled)
            if update:
                write = partial(update.write, labelled_with_files)
                job.has_earlier_results = bool(reading.skipped)
            labelling.write_resumably(job, self.output, write, identity, restart=self.restart)
