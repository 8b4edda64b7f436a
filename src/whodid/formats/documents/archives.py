"""Opening zip archives and reporting damage, for the readers of binary files."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input


@contextmanager
def reading_as(file: Input, kind: str) -> Iterator[None]:
    """Report whatever a library raises as damage to the file. `kind` is, say, "a Word file"."""
    try:
        yield
    except WhodidError:
        raise
    except Exception as error:  # The errors of zip, XML and Arrow have no common base class.
        cause = f"this cannot be read as {kind} ({' '.join(str(error).split())[:200]})"
        raise WhodidError(cause, "Save it again, with no password", Place(file.name)) from None


@contextmanager
def open_zip(file: Input, kind: str) -> Iterator[zipfile.ZipFile]:
    """Open an archive within `reading_as`, and refuse one that would unpack past the limit."""
    with file.binary() as stream, reading_as(file, kind), zipfile.ZipFile(stream) as archive:
        # zipfile never unpacks more than the size that a member declares.
        if sum(member.file_size for member in archive.infolist()) > limits.LARGEST_UNPACKED:
            cause = f"unpacked, this passes the limit of {limits.LARGEST_UNPACKED:,} bytes"
            raise limits.LimitError(cause, "Split it into several", Place(file.name))
        yield archive


def zip_names(file: Input) -> list[str]:
    """List the members of a zip archive, for `accepts`. Any other file has none."""
    if not file.head.startswith(b"PK\x03\x04"):
        return []
    try:
        with open_zip(file, "a zip archive") as archive:
            return archive.namelist()
    except limits.LimitError:
        raise
    except WhodidError:
        return []
