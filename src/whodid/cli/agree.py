"""The `whodid agree` command, which measures agreement between annotators."""

import json
from typing import Annotated

import typer

from whodid.cli.console import printable
from whodid.cli.options import From
from whodid.runtime.files import write_text


def agree(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Each annotator's file, or a project with several."),
    ],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    source_format: From = None,
) -> None:
    """Measure how well each pair of annotators agrees: F1 and kappa, overall and by role."""
    from whodid.tasks.agreement import agreement_in, as_text

    pairs = agreement_in(files, source_format)
    with write_text("-") as out:
        text = printable("\n\n".join(map(as_text, pairs)))
        print(json.dumps({"pairs": pairs}, indent=2) if as_json else text, file=out)
