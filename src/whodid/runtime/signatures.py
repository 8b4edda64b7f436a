"""Naming a binary file by its first bytes."""

import re

from whodid.core.errors import Place, WhodidError

_ZIP = rb"PK\x03\x04"
_SIGNATURES = {
    "Word": _ZIP + rb".*word/",
    "Excel": _ZIP + rb".*xl/",
    "EPUB": _ZIP + rb".*application/epub",
    "OpenDocument": _ZIP + rb".*application/vnd\.oasis",
    "a zip archive, such as a Word, Excel, PowerPoint, OpenDocument or EPUB file": _ZIP,
    "a Word, Excel or PowerPoint file": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1\x15",
    "Arrow": rb"ARROW1\0",
    "SQLite": rb"SQLite format 3\0",
    "a tar archive": rb".{257}ustar(?:\0|  \0)",
}


def refuse_binary(start: bytes, place: Place) -> None:
    start = start[:300]
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            if ending := {"Excel": ".xlsx", "Parquet": ".parquet"}.get(name):
                cause = f"this is {name}, which is read only from a file that is named so"
                raise WhodidError(cause, f"Give it the ending {ending}", place)
            raise WhodidError(
                f"this is {name}, which whodid does not read",
                "Save or unpack what it holds as UTF-8 text",
                place,
            )
