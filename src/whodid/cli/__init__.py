"""The command line. Commands import what they need when they run, so that help is instant."""

import atexit
import gc
from typing import Annotated

import typer

from whodid.cli import corpus
from whodid.cli.agree import agree
from whodid.cli.align import align
from whodid.cli.ask import ask
from whodid.cli.check import check
from whodid.cli.cluster import cluster
from whodid.cli.commands import Commands
from whodid.cli.console import reporting
from whodid.cli.convert import convert
from whodid.cli.ending import ending_cleanly
from whodid.cli.events import events
from whodid.cli.explain import explain
from whodid.cli.folds import folds
from whodid.cli.label import label
from whodid.cli.models import download, models
from whodid.cli.project import project
from whodid.cli.reproduce import reproduce
from whodid.cli.score import score
from whodid.cli.serve import annotate, serve
from whodid.cli.suggest import suggest
from whodid.cli.train import train
from whodid.runtime.garbage import collect_seldom

app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
_COMMANDS = label, events, ask, train, score, convert, check, cluster, folds, explain, project
for command in (*_COMMANDS, align, suggest, serve, annotate, agree, models, download, reproduce):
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
    collect_seldom()
    atexit.register(gc.freeze)  # Without this, Python's exit searches all of Numba for cycles.
    with ending_cleanly(), reporting():
        app(prog_name="whodid", windows_expand_args=False)  # `Commands` expands only paths
