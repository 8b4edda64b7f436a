"""The `whodid suggest` command, which picks the sentences to label next."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from whodid.cli.options import (
    BUNDLED,
    Abbreviations,
    Encoding,
    From,
    Hidden,
    Output,
    Sheet,
    Threads,
    files_argument,
    model_option,
)
from whodid.core.errors import Place, WhodidError, one_of
from whodid.runtime.paths import is_replaceable


def suggest(
    files: Annotated[list[str] | None, files_argument("Unlabelled text or split words")] = None,
    *,
    model: Annotated[str | None, model_option("The best model so far.", BUNDLED)] = None,
    output: Output = "-",
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="The output's format, if its extension shows none: worksheet, jsonl or html.",
            show_default="worksheet",
        ),
    ] = None,
    count: Annotated[
        int, typer.Option("--count", "-n", metavar="N", help="How many sentences to suggest.")
    ] = 25,
    labelled: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Never suggest this file's sentences. Give it once for each file.",
            show_default=False,
        ),
    ] = None,
    predicates: Annotated[
        str | None,
        typer.Option(
            metavar="given|find",
            help="Use the input's predicates, or find them. By default, they are found only in "
            "sentences that mark none.",
        ),
    ] = None,
    ignore_roles: Annotated[
        bool, typer.Option("--ignore-roles", help="Consider even sentences that have roles.")
    ] = False,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="rules|spaces",
            help="Read one sentence per line, and split its words by whodid's rules or at spaces.",
            show_default="running text",
        ),
    ] = None,
    max_words: Annotated[int, typer.Option(metavar="N", help="Skip longer sentences.")] = 50,
    sample: Annotated[
        int, typer.Option(metavar="N", help="Consider at most N sentences, drawn at random.")
    ] = 10_000,
    seed: Annotated[int, typer.Option(metavar="N", help="The random seed of the sample.")] = 0,
    source_format: From = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    hidden: Hidden = False,
    abbreviations: Abbreviations = None,
    threads: Threads = None,
) -> None:
    """Pick the sentences most worth labelling next, with the model's guesses to correct.

    'whodid train' learns only from those that you have marked done.
    """
    from whodid import formats
    from whodid.formats.registry import format_of_ending
    from whodid.formats.unchecked import require_mark
    from whodid.models.loading import load
    from whodid.tasks.suggest import suggest

    if not files and sys.stdin.isatty():
        raise WhodidError("there is nothing to choose from", "Give files or a pipe")
    one_of("split", split or "rules", ("rules", "spaces"))
    format = formats.output_format(output, to or format_of_ending(output) or "worksheet")
    require_mark(format, None if output == "-" else Place(output))
    if format == "jsonl" and is_replaceable(output) and Path(output).exists():
        # Unlike a worksheet, a corrected file of JSON Lines looks like any other output.
        cause = "exists, and may hold corrections"
        raise WhodidError(cause, "Give a new name, or delete it first", Place(output))
    loaded = None if model is None else load(model)
    if loaded is None:
        logging.getLogger(__name__).info("Model: the bundled English one.")
    columns = None if loaded and loaded.predicted_columns else False
    corpora = (
        formats.open_corpus(
            path,
            source_format,
            predicted_columns=columns,
            split=split,
            encoding=encoding,
            hidden=hidden,
            sheet=sheet,
            abbreviations=abbreviations,
        )
        for path in files or ["-"]
    )
    found = suggest(
        (sentence for corpus in corpora for sentence in corpus.with_unchecked()),
        model=loaded,
        count=count,
        labelled=labelled or (),
        predicates=predicates,
        ignore_roles=ignore_roles,
        max_words=max_words,
        sample=sample,
        seed=seed,
        threads=threads,
    )
    formats.write(found, output, format)
