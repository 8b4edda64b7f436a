"""The options that say how documents are read, declared once for the commands that share them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from whodid.cli.options import (
    Abbreviations,
    Encoding,
    From,
    Hidden,
    IdColumn,
    Sheet,
    TextColumn,
    Tiers,
)

if TYPE_CHECKING:
    from whodid.tasks.jobs.sources import Reading


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """Each field becomes an option of a command that is decorated with `with_input_options`."""

    source_format: From = None
    text_column: TextColumn = None
    id_column: IdColumn = None
    sheet: Sheet = None
    tiers: Tiers = None
    encoding: Encoding = None
    hidden: Hidden = False
    abbreviations: Abbreviations = None

    def reading(self, **more: Any) -> "Reading":
        """Return these options as a `Reading`, with `more` of its fields."""
        from whodid.tasks.jobs.sources import Reading

        fields = dict(vars(self))
        return Reading(format=fields.pop("source_format"), **fields, **more)


def with_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `InputOptions` in place of the command's parameter `inputs`."""
    options = inspect.signature(InputOptions).parameters
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        parameters += options.values() if name == "inputs" else [parameter]

    @wraps(command)
    def run(**values: Any) -> None:
        inputs = InputOptions(**{name: values.pop(name) for name in options})
        command(**values, inputs=inputs)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
