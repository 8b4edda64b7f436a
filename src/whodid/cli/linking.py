"""The options for words and their links, which `project` and `align` share."""

from typing import Annotated

import typer

_LINKS = "Word links"

Split = Annotated[
    str | None,
    typer.Option(
        metavar="rules|spaces",
        help="How text becomes words: by whodid's rules, or at spaces only.",
        show_default="rules",
    ),
]
Alignments = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="Pharaoh format: a line such as '0-0 1-2' for each sentence pair, source first.",
        show_default="computed by the encoder",
        rich_help_panel=_LINKS,
    ),
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|DIR",
        help="The multilingual encoder that computes links. Needs the 'encoder' extra.",
        show_default="FacebookAI/xlm-roberta-base",
        rich_help_panel=_LINKS,
    ),
]
MinLink = Annotated[
    float | None,
    typer.Option(
        metavar="P",
        help="The least confidence of a computed link.",
        show_default="0.4 to project, 0 to align",
        rich_help_panel=_LINKS,
    ),
]
SaveAlignments = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Write the links, for --alignments later.", rich_help_panel=_LINKS
    ),
]
