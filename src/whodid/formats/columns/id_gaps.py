"""Renumbering sentences whose IDs skip numbers, as when a tool has removed words."""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache, partial

from whodid.formats.columns.table import Table

log = logging.getLogger(__name__)

# Where each column names a word by its ID.
_REFERENCES = {
    "ID": r"^\d+|(?<=-)\d+$",
    "HEAD": r"^\d+$",
    "PHEAD": r"^\d+$",
    "DEPS": r"(?<![^|])\d+(?=[:.])",
    "MISC": r"(?<=PBARG=)\d+",
    "ARGHEADS": r"(?<=:)\d+(?![^|])",
    "ARGSPANS": r"(?<=:)\d+(?=-)|(?<=-)\d+(?![^|])",
}


def renumber(table: Table, columns: Sequence[str], first: int) -> None:
    """Renumber a table's IDs without gaps, and update every cell that refers to one."""
    old = table.column(columns.index("ID"))
    ids = {"0": "0"} | {name: str(number) for number, name in enumerate(old, first)}

    def renamed(word: int, column: str, found: re.Match[str]) -> str:
        if found[0] not in ids:
            cause = f"{column} names the ID {found[0][:40]}, which this sentence skips or lacks"
            raise table.error(min(word, len(old) - 1), cause, "Correct it, or restore that row")
        return ids[found[0]]

    for word, row in (*enumerate(table.rows), *table.nodes):
        for index, column in enumerate(columns[: len(row)]):
            if column in _REFERENCES:
                row[index] = re.sub(_REFERENCES[column], partial(renamed, word, column), row[index])


@lru_cache(64)  # once for each file
def warn_of_gaps(file: str) -> None:
    log.warning("%s: some sentences' IDs skip numbers, so their words are counted anew.", file)
