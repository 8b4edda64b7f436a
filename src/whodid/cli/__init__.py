"""The command line. Commands import what they need when they run, so that help is instant."""

import os
import sys
from typing import Annotated

import typer

from whodid.cli import corpus
from whodid.cli.align import align
from whodid.cli.check import check
from whodid.cli.cluster import cluster
from whodid.cli.console import reporting, say
from whodid.cli.convert import convert
from whodid.cli.explain import explain
from whodid.cli.folds import folds
from whodid.cli.label import label
from whodid.cli.project import project
from whodid.cli.reproduce import reproduce
from whodid.cli.score import score
from whodid.cli.suggest import suggest
from whodid.cli.train import train
from whodid.core.errors import WhodidError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_COMMANDS = label, train, score, convert, check, cluster, folds, explain, project, align, suggest
for command in (*_COMMANDS, reproduce):
    app.command()(command)
app.add_typer(corpus.app, name="corpus")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whodid {version('whodid')}")
        raise typer.Exit


@app.callback()
def _whodid(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Semantic role labeling: who did what to whom."""


def main() -> None:
    try:
        with reporting():
            app(prog_name="whodid")
    except WhodidError as error:
        say(f"Error: {error}", "red")
        sys.exit(1)
    except BrokenPipeError:  # the reader has seen enough; keep Python's exit from flushing again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
