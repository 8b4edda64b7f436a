"""The options for words and their links, which `project` and `align` share."""

from functools import partial
from typing import Annotated

import typer

_link_option = partial(typer.Option, rich_help_panel="Word links")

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
    _link_option(
        metavar="FILE",
        help="Pharaoh format: a line such as '0-0 1-2' for each sentence pair, source first.",
        show_default="computed by the encoder",
    ),
]
Encoder = Annotated[
    str | None,
    _link_option(
        metavar="NAME|DIR",
        help="The multilingual encoder that computes links. Needs the 'encoder' extra.",
        show_default="the multilingual model",
    ),
]
MinLink = Annotated[
    float | None,
    _link_option(
        metavar="P",
        help="Drop computed links whose confidence is below this.",
        show_default="0.4 to project, 0 to align",
    ),
]
SaveAlignments = Annotated[
    str | None, _link_option(metavar="FILE", help="Write the links, for --alignments later.")
]
