"""The `whodid explain` command, which shows why a model gave a role."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from whodid.cli.options import (
    Abbreviations,
    Encoding,
    From,
    Hidden,
    Predicates,
    Sheet,
    Treebank,
    WhichColumns,
    files_argument,
    model_option,
)
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence, Span
from whodid.runtime.files import write_text
from whodid.runtime.paths import display_name

logger = logging.getLogger(__name__)


def explain(
    file: Annotated[str | None, files_argument("Text or a corpus")] = None,
    *,
    text: Annotated[str | None, typer.Option(help="Explain this text, not a file.")] = None,
    model: Annotated[str | None, model_option("A template or constituent model. Required.")] = None,
    sentence: Annotated[
        int, typer.Option(metavar="N", min=1, help="Which sentence, counting from 1.")
    ] = 1,
    predicate: Annotated[
        str | None,
        typer.Option(
            metavar="WORD", help="The predicate's word, or its index from 0. Default: all."
        ),
    ] = None,
    argument: Annotated[
        str | None,
        typer.Option(
            metavar="WORDS",
            help="The argument's words, its index from 0, or a span like 3:5. "
            "Default: all that got a role "
            "or nearly did.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="ROLE",
            help="Compare the chosen role with this role, or with none. Default: the runner-up.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=0, help="How many features to list.")] = 8,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON per decision, with all features.")
    ] = False,
    predicates: Predicates = None,
    source_format: From = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    hidden: Hidden = False,
    abbreviations: Abbreviations = None,
    predicted_columns: WhichColumns = None,
    treebank: Treebank = None,
) -> None:
    """Show why a model gave a role: its features, the runners-up and the constraints."""
    if model is None:
        raise WhodidError(
            "the bundled model is a neural encoder, so it has no features to explain a decision by",
            "Give -m with a model that 'whodid train' made without --encoder",
        )
    if text is not None and (file is not None or treebank is not None):
        raise WhodidError("both --text and a file were given", "Give one or the other")
    if text is None and file is None and sys.stdin.isatty():
        raise WhodidError("there is nothing to explain", "Give a file, a pipe or --text")
    from whodid import formats
    from whodid.models.inputs import sentences_of
    from whodid.models.loading import load

    labeller = load(model)
    if text is not None:
        chosen = _nth(sentences_of(text, abbreviations), sentence, Place("--text"))
    else:
        as_trained = predicted_columns is None and labeller.predicted_columns
        corpus = formats.open_corpus(
            file or "-",
            source_format,
            predicted_columns=None if as_trained else bool(predicted_columns),
            treebank=treebank,
            encoding=encoding,
            hidden=hidden,
            sheet=sheet,
            abbreviations=abbreviations,
        )
        chosen = _nth(corpus, sentence, Place(display_name(file or "-")))
    found = labeller.explain(
        chosen,
        predicate=_index_or_words(predicate),
        argument=_span(argument) or _index_or_words(argument),
        against=against,
        predicates=predicates,
    )
    if not found:
        logger.warning(
            "No predicate has an argument in sentence %d. To ask why a word got no role, "
            "give --predicate and --argument.",
            sentence,
        )
        return
    with write_text("-") as output:
        texts = (json.dumps(asdict(each)) if as_json else each.describe(top) for each in found)
        print(*texts, sep="\n" if as_json else "\n\n", file=output)


def _nth(sentences: Iterable[Sentence], number: int, place: Place) -> Sentence:
    count = 0
    for count, sentence in enumerate(sentences, 1):
        if count == number:
            return sentence
    remedy = f"Give a --sentence from 1 to {count}" if count else "Give one with a sentence"
    raise WhodidError(f"has no sentence {number}", remedy, place)


def _index_or_words(text: str | None) -> int | str | None:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else text


def _span(text: str | None) -> Span | None:
    ends = re.fullmatch("([0-9]{1,9}):([0-9]{1,9})", text or "")
    return (int(ends[1]), int(ends[2])) if ends else None
