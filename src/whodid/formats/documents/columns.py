"""Telling which row of a table is its header, and which columns hold the text and the id."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import regex

from whodid.core.errors import Place, WhodidError

Row = Mapping[str, Any]

ROWS_TO_JUDGE = 200
_MOST_TITLE_ROWS = 20
_NAMES_SHOWN = 20
_LEAST_PROSE = 0.3  # of a column's filled cells
_USUAL_NAME = regex.compile(
    r"(?i)(?:\w+[ _-])?id|(?:\w+_|review |full )?"
    r"(?:text|body|sentence|utterance|review|comment|content|message|feedback)s?"
)
_WORD = regex.compile(
    r"(?<!\S)\W{0,2}\p{L}[^\s/@\d]*+(?!\S)|[\p{Han}\p{Hiragana}]{2}|\p{Line_Break=SA}{4}"
)
_STOP = regex.compile(r"[.!?…。！？][\"'”’)]*$")
_VALUE = regex.compile(r"[^\p{L}]*\d[^\p{L}]*")  # a number, a date or a time


class Columns(NamedTuple):
    """By name. One that is None is yet to be chosen, or for `id` may be absent."""

    text: str | None = None
    id: str | None = None

    def settled(self, rows: Sequence[Row], file: str) -> "Columns":
        """As the first rows spell them."""
        names = list(dict.fromkeys(name for row in rows for name in row))
        text = _named(self.text, names, file) if self.text else _text_column(rows, names, file)
        if self.id:
            return Columns(text, _named(self.id, names, file))
        own = (name for usual in ("document", "id") for name in names if plain_name(name) == usual)
        return Columns(text, next(own, None))


def plain_name(name: object) -> str:
    return " ".join(str(name).casefold().replace("_", " ").split())


def _named(wanted: str, names: list[str], file: str) -> str:
    if wanted in names:
        return wanted
    for name in names:
        if plain_name(name) == plain_name(wanted):
            return name
    cause = f"there is no column {wanted!r}"
    raise WhodidError(cause, f"Choose from {_listed(names)}", Place(file))


def _text_column(rows: Sequence[Row], names: list[str], file: str) -> str:
    named = [name for name in names if plain_name(name) == "text"]
    prose = prose_columns(rows)
    usual = [name for name in names if is_usual(name) and not plain_name(name).endswith("id")]
    if prose and len(usual) == 1 and any(isinstance(row.get(usual[0]), str) for row in rows):
        prose = [name for name in names if name in (*prose, *usual)]  # its texts may be short
    alone = names if len(names) == 1 and not is_usual(names[0]) else []  # and so no id
    for found in named, prose, usual, alone:
        if len(found) == 1:
            return found[0]
        if found and found is prose:
            cause = f"several columns hold text: {_listed(prose)}"
            raise WhodidError(cause, "Name one as `text_column`", Place(file))
    cause = f"none of the columns {_listed(names)} plainly holds text"
    raise WhodidError(cause, "Name one as `text_column`", Place(file))


def prose_columns(rows: Sequence[Row]) -> list[str]:
    filled = Counter(name for row in rows for name, cell in row.items() if is_filled(cell))
    prose = Counter(name for row in rows for name, cell in row.items() if is_prose(cell))
    return [name for name in filled if prose[name] >= _LEAST_PROSE * filled[name]]


def is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def is_prose(cell: object) -> bool:
    """A name in capitals, such as "Blue Ceramic Coffee Mug" or "Acme Inc.", is none."""
    if not isinstance(cell, str):
        return False
    words = _WORD.findall(cell[:500])
    if all(word.istitle() for word in words) and len(words) < 8:
        return False
    return len(words) >= (2 if _STOP.search(cell.rstrip()[-9:]) else 4)


def is_usual(name: object) -> bool:
    return isinstance(name, str) and bool(_USUAL_NAME.fullmatch(name.strip()))


def _listed(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return ", ".join(repr(name[:60]) for name in names[:_NAMES_SHOWN]) + more


def extent(cells: Sequence[Any]) -> int:
    """How many cells there are, up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if is_filled(cells[at - 1])), 0)


def header_of(rows: Sequence[Sequence[Any]], wanted: Columns) -> tuple[list[str], int]:
    """The columns' names, and how many rows precede the data. No row is empty.

    Rows above the header are titles. Without a header, the columns are named 1, 2, ...
    """
    top = rows[:_MOST_TITLE_ROWS]
    counts = Counter(sum(map(is_filled, row)) for row in rows)
    full = max(counts, key=lambda count: (counts[count], count))
    wide = [at for at, row in enumerate(top) if sum(map(is_filled, row)) >= min(full, 2)]
    given = {plain_name(name) for name in wanted if name and not name.isdecimal()}
    first = next((at for at in wide if sum(map(is_filled, top[at])) >= full - 1), 0)
    found = [
        *(at for at in wide if given and given <= set(map(plain_name, top[at]))),
        *(at for at in wide if _has_usual_name(top[at]) and not _has_prose(top[first:at], full)),
        *(at for at in wide if at >= first and _opens_data(rows, at, first, full)),
    ]
    if not found:
        return [str(number + 1) for number in range(max(map(extent, rows)))], first
    return unique_names(top[found[0]]), found[0] + 1


def _has_usual_name(cells: Sequence[Any]) -> bool:
    statements = (cell for cell in cells if is_prose(cell) and not cell.rstrip().endswith("?"))
    return any(map(is_usual, cells)) and not any(statements)


def _has_prose(rows: Sequence[Sequence[Any]], full: int) -> bool:
    """A note such as "Exported, 1 May" may stand above a header, but no row of data."""
    return any(any(map(is_prose, row)) for row in rows if sum(map(is_filled, row)) >= full)


def _opens_data(rows: Sequence[Sequence[Any]], at: int, first: int, full: int) -> bool:
    is_full = sum(map(is_filled, rows[at])) >= full - (not is_filled(rows[at][0]))
    is_header = _may_be_header(rows[at], rows[at + 1 : at + 6])
    return is_full and is_header and not _has_prose(rows[first:at], full)


def _may_be_header(cells: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """It has a word above a column of numbers or ids; or else no statement, and no id like a1."""

    def shape(cell: object) -> str:
        return regex.sub(r"\d+", "0", str(cell)[:60])

    columns = [(cell, own) for cell, *own in zip(cells, *below, strict=False) if own]
    for cell, own in columns:
        has_values = all("0" in shape(each) and not is_prose(each) for each in own)
        if has_values and is_filled(cell) and "0" not in shape(cell) and not is_prose(cell):
            return True
    filled = [cell for cell in cells if is_filled(cell)]
    if any(is_prose(cell) and not cell.rstrip().endswith(("?", ":")) for cell in filled):
        return False
    has_ids = any("0" in shape(cell) == shape(own[0]) for cell, own in columns)
    return not has_ids and 2 * sum(bool(_VALUE.fullmatch(str(c))) for c in filled) < len(filled)


def unique_names(cells: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = str(cell).strip() if is_filled(cell) else str(number)
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
