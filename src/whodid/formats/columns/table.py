"""Splitting a column file into blocks, and the table of cells that a block becomes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Lines, too_many_lines
from whodid.formats.columns.spreadsheets import safe_from_unquoting, unquoted

NO_BLANK_LINE = "remove any blank line within the sentence"

# Not str.split(), which would also break a word at a no-break space.
spaced_cells = re.compile(r"[^ \t]+").findall


class Block(NamedTuple):
    """One sentence's lines, as they stand in the file."""

    text: str
    place: Place


def blocks(lines: Lines, file: str, *, comments: bool = True) -> Iterator[Block]:
    """Split lines into blocks at blank lines.

    Comments that stand alone join the next sentence, or the last one at the end of the file.
    """
    previous: Block | None = None
    pending: list[str] = []
    first, has_rows = 0, False
    for number, line in lines:
        if not line.isspace():
            if not pending:
                first = number
            elif number - first >= limits.LONGEST_RECORD:
                raise too_many_lines(Place(file, first))
            pending.append(line.rstrip("\r\n"))
            if not has_rows and not (comments and line.startswith("#")):
                has_rows = True
                if previous:
                    yield previous
        elif has_rows:
            previous = Block(unquoted("\n".join(pending)), Place(file, first))
            pending, has_rows = [], False
        elif pending:
            pending.append("")
    rest = "\n".join(pending).rstrip("\n")
    if has_rows:
        yield Block(unquoted(rest), Place(file, first))
    elif previous:
        yield Block(f"{previous.text}\n\n{rest}", previous.place) if rest else previous


@dataclass
class Table:
    """A sentence's cells. Comments, ranges and empty nodes are kept by the word they precede."""

    rows: list[list[str]]
    comments: list[tuple[int, str]] = field(default_factory=list)
    nodes: list[tuple[int, list[str]]] = field(default_factory=list)
    place: Place | None = None
    line_offsets: list[int] = field(default_factory=list)
    had_gaps: bool = False  # This is true if the IDs skipped numbers.

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def column(self, index: int) -> list[str]:
        return list(map(itemgetter(index), self.rows))

    def set_column(self, index: int, cells: Sequence[str]) -> None:
        for row, cell in zip(self.rows, cells, strict=True):
            row[index] = cell

    def add_column(self, cells: Sequence[str]) -> None:
        for row, cell in zip(self.rows, cells, strict=True):
            row.append(cell)

    def keep_columns(self, count: int) -> None:
        for row in (*self.rows, *(node for _, node in self.nodes)):
            del row[count:]

    def comment(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        for at, line in self.comments:
            if at == 0 and (match := pattern.match(line)):
                return match
        return None

    def remove_comments(self, pattern: re.Pattern[str]) -> None:
        self.comments = [entry for entry in self.comments if not pattern.match(entry[1])]

    def error(self, word: int, cause: str, remedy: str) -> WhodidError:
        return self.error_at(self.line_offsets[word], cause, remedy)

    def error_at(self, offset: int, cause: str, remedy: str) -> WhodidError:
        place = self.place and Place(self.place.file, (self.place.line or 1) + offset)
        return WhodidError(cause, remedy, place)

    def word_at(self, cell: str, word: int, what: str) -> int:
        """Return the index of the word whose ID is `cell`. An error points to the row of `word`."""
        if len(cell) < 10 and cell.isdecimal() and 1 <= int(cell) <= len(self.rows):
            return int(cell) - 1
        raise self.error(
            word,
            f"{what} is {cell!r}, but this sentence's words have the IDs 1 to {len(self.rows)}",
            f"Correct it, {NO_BLANK_LINE}, or check `format`",
        )

    def text(self, *, aligned: bool) -> str:
        if aligned:
            widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
            lines = ["  ".join(map(str.ljust, row, widths)).rstrip(" ") for row in self.rows]
        else:
            lines = ["\t".join(row) for row in self.rows]
        nodes = [(at, "\t".join(row + ["_"] * (self.width - len(row)))) for at, row in self.nodes]
        leading = [entry for entry in self.comments if entry[0] == 0]
        others = leading + nodes + [entry for entry in self.comments if entry[0] > 0]
        for at, line in reversed(sorted(others, key=lambda entry: entry[0])):
            lines.insert(at, line)
        return safe_from_unquoting("\n".join(lines))
