"""Refusing structured files that have no reader, so that their markup is never taken for prose."""

from pathlib import PurePath

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input

_ENDINGS = {".csv": "CSV", ".rtf": "RTF", ".srt": "SRT"}


def refuse_structured(file: Input, format: str) -> None:
    """`format` is the one that the file would be read as."""
    if format == "text" and (name := _ENDINGS.get(PurePath(file.name).suffix.lower())):
        raise WhodidError(
            f"this is {name}, which whodid does not read",
            "Save its prose as plain text, or give --from text to label it as it stands",
            Place(file.name),
        )
