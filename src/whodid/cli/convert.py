"""`whodid convert`."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Annotated

import typer

from whodid.cli.options import (
    HEAD_FORMATS,
    SPAN_FORMATS,
    From,
    Output,
    PredictedColumns,
    To,
    Treebank,
)
from whodid.core.sentence import Sentence

_SAMPLE = 100  # sentences that tell the language of a file's trees


def convert(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A corpus or text. '-' is standard input.")
    ] = "-",
    *,
    output: Output = "-",
    to: To = None,
    layout: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of the output format's layouts (docs/formats.md)."),
    ] = None,
    head_rules: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="Turn constituent trees into dependencies by these rules: english, chinese or "
            "your own. Default: those that fit the labels, where the output needs heads.",
        ),
    ] = None,
    source_format: From = None,
    predicted_columns: PredictedColumns = False,
    treebank: Treebank = None,
) -> None:
    """Write a file in another format, saying what that format cannot hold.

    Where it needs spans and the file has heads, or the reverse, the file's trees supply them.
    """
    from whodid import formats
    from whodid.roles.subtrees import heads_to_spans, spans_to_heads

    format = formats.output_format(output, to)
    sentences: Iterable[Sentence] = formats.read(
        file, source_format, predicted_columns=predicted_columns, treebank=treebank
    )
    if head_rules is not None or format in HEAD_FORMATS:
        sentences = _with_dependencies(iter(sentences), head_rules)
    if format in HEAD_FORMATS + SPAN_FORMATS:
        supply = heads_to_spans if format in SPAN_FORMATS else spans_to_heads
        sentences = (supply(sentence) if sentence.heads else sentence for sentence in sentences)
    formats.write(sentences, output, format, layout=layout)


def _with_dependencies(sentences: Iterator[Sentence], name: str | None) -> Iterator[Sentence]:
    """Rules that the user names apply to every sentence, and others where heads are lacking."""
    from whodid.constituents.heads import head_rules, language_of, with_dependencies

    first = list(islice(sentences, _SAMPLE))
    language = language_of(first)
    rules, is_announced = head_rules(name or language), name is not None
    for sentence in chain(first, sentences):
        if name is None and not (sentence.heads is None and sentence.phrases and sentence.tags):
            yield sentence
            continue
        if not is_announced:
            logging.getLogger(__name__).info("Head rules: %s.", language)
            is_announced = True
        yield with_dependencies(sentence, rules)
