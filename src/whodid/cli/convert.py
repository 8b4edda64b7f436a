"""`whodid convert`."""

from collections.abc import Iterable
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
    if format in HEAD_FORMATS + SPAN_FORMATS:
        supply = heads_to_spans if format in SPAN_FORMATS else spans_to_heads
        sentences = (supply(sentence) if sentence.heads else sentence for sentence in sentences)
    formats.write(sentences, output, format, layout=layout)
