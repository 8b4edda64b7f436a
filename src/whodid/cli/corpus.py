"""`whodid corpus`."""

from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Build a training corpus from public sources.")


@app.callback()
def _corpus() -> None:
    """Keeps `ewt` a subcommand while it is the only one."""


@app.command()
def ewt(
    propbank: Annotated[
        str,
        typer.Argument(
            metavar="PROPBANK_CHECKOUT", help="A clone of github.com/propbank/propbank-release."
        ),
    ],
    ud: Annotated[
        str,
        typer.Argument(
            metavar="UD_CHECKOUT",
            help="A clone of github.com/UniversalDependencies/UD_English-EWT.",
        ),
    ],
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Where train, dev and test.jsonl are written."
        ),
    ],
) -> None:
    """Join the English Web Treebank's words and trees to PropBank's senses and roles."""
    from whodid.tasks.corpora.ewt import build_ewt

    build_ewt(propbank, ud, output)
