"""CSV and TSV, with whichever separator the file uses."""

import logging
from collections.abc import Iterator
from itertools import islice

from whodid.core.errors import Place
from whodid.formats.base import Input
from whodid.formats.delimited import cut_rows, sniff
from whodid.formats.documents.headers import named_rows
from whodid.formats.documents.rows import Placed

logger = logging.getLogger(__name__)

_LINES_TO_SNIFF = 1000
_MOST_WARNINGS = 5  # One file gives at most this many warnings of stray quotation marks.


def read_separated(file: Input) -> Iterator[Placed]:
    warnings = 0

    def warn(place: Place, message: str) -> None:
        nonlocal warnings
        if (warnings := warnings + 1) <= _MOST_WARNINGS:
            logger.warning("%s: %s.", place, message)

    dialect = sniff(list(islice(file.peek(), _LINES_TO_SNIFF)))
    return named_rows(cut_rows(file.raw(), dialect, file.name, warn), file)
