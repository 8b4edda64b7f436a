"""Wrapping every command, to protect its input files and to expand paths on Windows."""

import glob
import ntpath
import os
import sys
from typing import Any

from typer.core import TyperGroup

from whodid.runtime.guard import one_run, reserve

# These metavars mark a value that is, or may be, a path.
_PATHS = {"FILE", "PATH", "PATHS", "DIR", "FOLDER", "MODEL", "OUT"}
_ON_WINDOWS = sys.platform == "win32"


class Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _prepare(self)


def _prepare(command: Any) -> None:
    get_params = command.get_params  # these include --help
    command.get_params = lambda context: list(map(_bare_if_switch, get_params(context)))
    if hasattr(command, "commands"):
        for subcommand in command.commands.values():
            _prepare(subcommand)
        return
    callback = command.callback

    def run(**values: Any) -> Any:
        if _ON_WINDOWS:
            for parameter in command.params:
                values[parameter.name] = _as_a_shell_would(parameter, values[parameter.name])
        with one_run(command.name):
            outputs = [values[p.name] for p in command.params if p.metavar == "OUT"]
            outputs = [output for output in outputs if output is not None]
            if not outputs and "output" not in values:
                outputs = ["-"]
            for output in outputs:
                reserve(output)
            return callback(**values)

    command.callback = run


def _bare_if_switch(parameter: Any) -> Any:
    if getattr(parameter, "is_flag", False):
        parameter.metavar = ""  # Without this, the type is shown, as if the switch took a value.
    return parameter


def _as_a_shell_would(parameter: Any, value: Any) -> Any:
    """Expand `~`, variables and patterns in a path, which Windows shells leave to programs."""
    is_argument = parameter.param_type_name == "argument"
    if not value or not (is_argument or _PATHS.intersection((parameter.metavar or "").split("|"))):
        return value
    if not isinstance(value, str):
        return [path for item in value for path in _paths(item, patterns=True)]
    first, *others = _paths(value, patterns=is_argument)  # a pattern must not pick what to replace
    return value if others else first


def _paths(text: str, *, patterns: bool) -> list[str]:
    if os.path.lexists(text):
        return [text]
    text = ntpath.expandvars(ntpath.expanduser(text))
    found = glob.glob(text, recursive=True) if patterns and not os.path.lexists(text) else []  # noqa: PTH207
    return sorted(found) or [text]
