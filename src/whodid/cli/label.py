"""`whodid label`."""

import logging
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from whodid.cli.options import (
    HEAD_FORMATS,
    From,
    Output,
    Predicates,
    Threads,
    To,
    Treebank,
    WhichColumns,
)
from whodid.core.errors import WhodidError
from whodid.core.files import display_name
from whodid.core.progress import track
from whodid.core.sentence import Sentence

logger = logging.getLogger(__name__)


def label(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="Text or corpora. '-' or no file is standard input.",
            show_default=False,
        ),
    ] = None,
    *,
    text: Annotated[str | None, typer.Option(help="Label this text, not files.")] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A folder that 'whodid train' wrote.",
            show_default="the bundled English model",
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
    source_format: From = None,
    predicted_columns: WhichColumns = None,
    treebank: Treebank = None,
    threads: Threads = None,
) -> None:
    """Find who did what to whom. Shows frames on a terminal, and writes JSON Lines to a pipe."""
    from whodid import formats
    from whodid.pipeline.english import english
    from whodid.pipeline.model import load
    from whodid.pipeline.spans import SPANS

    if text is not None and files:
        raise WhodidError("both --text and files were given", "Give one or the other")
    if text is not None and treebank is not None:
        logger.warning("--treebank has no effect on --text. Give the file of trees as FILE.")
    if text is None and not files and sys.stdin.isatty():
        raise WhodidError("there is nothing to label", "Give files, a pipe or --text")
    format = formats.output_format(output, to)
    labeller = english() if model is None else load(model)
    if spans in SPANS and format in HEAD_FORMATS:
        spans = "none"

    # None: the predicted columns if the file has any.
    predicted = (
        None
        if predicted_columns is None and labeller.predicted_columns
        else bool(predicted_columns)
    )

    def labelled() -> Iterator[Sentence]:
        for path in [None] if text is not None else files or ["-"]:
            source: str | formats.Corpus = text or ""
            if path is not None:
                source = formats.open_corpus(
                    path, source_format, predicted_columns=predicted, treebank=treebank
                )
            marked = not isinstance(source, str) and source.has_frames
            choice = predicates or ("given" if marked else "find")
            results = labeller.label(
                source, predicates=choice, verbs_only=verbs_only, spans=spans, threads=threads
            )
            logger.info("%sPredicates: %s.", f"{display_name(path)}: " if path else "", choice)
            if choice == "given" and verbs_only:
                logger.warning("--verbs-only has no effect on given predicates.")
            has_frames = False
            for sentence in results:
                has_frames |= bool(sentence.frames)
                yield sentence
            if choice == "given" and not has_frames:
                logger.warning("The input marks no predicate. To find them: --predicates find.")

    to_terminal = output == "-" and sys.stdout.isatty()
    if to_terminal and to is None:
        from whodid.integrations.terminal import print_frames

        print_frames(labelled())
    else:
        formats.write(labelled() if to_terminal else track(labelled(), "Labelling"), output, format)
