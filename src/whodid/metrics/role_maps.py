"""Rename roles before scoring, first by the user's mapping and then to a standard spelling."""

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import dropwhile

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.core.spelling import spelled_differently, standard_role
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath, display_name

RoleMap = Mapping[str, str] | FilePath
Lines = list[tuple[int, str]]

_LINK = re.compile("(?:[RC]-)*")
_DELIMITER = re.compile(r"[\t,;]|[-=]>|→")
_COMMENT = re.compile(r"\s*(?:#|//|```)")
_MOST_HEADINGS = 5
_NOUN = "(?:role|label|name|tag)s?"
_OLD = re.compile(rf"(?:old|from|original|source|current)(?:[ _-]?{_NOUN})?|{_NOUN}", re.IGNORECASE)
_NEW = re.compile(
    rf"(?:new|to|target|replacement|mapped|(?:map|rename)[sped]*[ _-]?to)(?:[ _-]?{_NOUN})?",
    re.IGNORECASE,
)
_REMEDY = "Write a role and its new name on each line, as in: Agent ARG0"


def read_role_map(path: FilePath) -> dict[str, str]:
    """Read a role mapping from a file.

    The file holds one JSON object, or two roles on each line, separated by spaces or as a
    spreadsheet saves them.
    """
    name = display_name(path)
    lines = [(number, "" if _COMMENT.match(line) else line) for number, line in read_lines(path)]
    if "".join(line for _, line in lines).lstrip().startswith("{"):
        try:
            return _checked(json.loads("\n".join(line for _, line in lines)), Place(name))
        except json.JSONDecodeError as error:
            place = Place(name, error.lineno)
            raise WhodidError(f"this is not JSON ({error.msg})", _REMEDY, place) from None
    mapping: dict[str, str] = {}
    for number, line, roles in _entries(lines):
        if len(roles) != 2:
            raise WhodidError(
                f"{line.strip()!r} is not a pair of roles", _REMEDY, Place(name, number)
            )
        if not "".join(roles).isprintable():
            cause = f"{line.strip()!r} has an invisible character"
            raise WhodidError(cause, "Remove it", Place(name, number))
        old, new = roles
        if mapping.setdefault(old, new) != new:
            raise WhodidError(
                f"{old} is renamed both {mapping[old]} and {new}",
                "Keep one line for each role",
                Place(name, number),
            )
    if not mapping:
        raise WhodidError("this role mapping is empty", _REMEDY, Place(name))
    return mapping


def _cells(line: str, delimiter: str | None = None) -> list[str]:
    entry = re.sub(r"(^|\s)#.*", "", line).strip(" ")
    if delimiter is None and not _DELIMITER.search(entry.strip()):
        return [cell.strip('"') for cell in entry.split()]
    between = re.escape(delimiter) if delimiter else _DELIMITER.pattern
    outside_quotes = rf'(?:{between})(?=[^"]*+(?:"[^"]*+"[^"]*+)*+$)'
    return [cell.strip().strip('"').strip() for cell in re.split(outside_quotes, entry)]


def _entries(lines: Lines) -> list[tuple[int, str, list[str]]]:
    """Return the rows below any title.

    If there is a header, it says which columns hold the old and new roles, and the other columns
    are ignored.
    """
    rows = [(number, line, cells) for number, line in lines if any(cells := _cells(line))]
    for k, (_, line, cells) in enumerate(rows[:_MOST_HEADINGS]):
        new = [c for c, cell in enumerate(cells) if _NEW.fullmatch(cell)]
        old = [c for c, cell in enumerate(cells) if _OLD.fullmatch(cell)]
        if len(old) == len(new) == 1 and not any(_is_entry(row[2]) for row in rows[:k]):
            delimiter = (found := _DELIMITER.search(line.strip())) and found[0]
            below = ((n, line, _cells(line, delimiter)) for n, line, _ in rows[k + 1 :])
            return [
                (n, line, [cells[c] for c in old + new if c < len(cells) and cells[c]])
                for n, line, cells in below
            ]
    body = list(dropwhile(lambda row: _is_title(row[1], row[2]), rows))
    # Without delimiters, a title cannot be told from a faulty entry.
    if not body or not all(_DELIMITER.search(line) for _, line, _ in body):
        body = rows
    return [(number, line, list(filter(None, cells))) for number, line, cells in body]


def _is_entry(cells: list[str]) -> bool:
    """Tell whether a row is clearly an entry and not a heading.

    It must be a pair, with a role in capitals or in one of PropBank's spellings.
    """
    pair = list(filter(None, cells))
    return len(pair) == 2 and any(role.isupper() or _is_propbank(role) for role in pair)


def _is_propbank(role: str) -> bool:
    return _LINK.sub("", standard_role(role), count=1).startswith("ARG")


def _is_title(line: str, cells: list[str]) -> bool:
    words = " ".join(cells).split()
    is_one_cell = not _DELIMITER.search(line.strip()) or sum(map(bool, cells)) == 1
    return line.startswith("sep=") or (is_one_cell and len(words) > 1 and not _is_entry(words))


def _checked(mapping: Mapping[str, str], place: Place | None = None) -> dict[str, str]:
    for old, new in mapping.items():
        if not (isinstance(old, str) and isinstance(new, str) and old and new):
            raise WhodidError(
                f"the role mapping has {old!r}: {new!r}", "Map role names to role names", place
            )
    return dict(mapping)


class Renamer:
    """Renames the roles of both sides as they are read, and records what it renamed.

    Respelling starts once the sides have shown one role in two spellings. Before that it could not
    have changed any match, so files that share one spelling are never changed.
    """

    def __init__(self, role_map: RoleMap | None) -> None:
        if role_map is None or isinstance(role_map, Mapping):
            self.mapping = _checked(role_map or {})
        else:
            self.mapping = read_role_map(role_map)
        # A mapping away from PropBank's names matches its keys in any spelling, so that it gives
        # the same scores as the reverse mapping.
        self._leaves_propbank = not any(map(_is_propbank, self.mapping.values()))
        self.mapped: dict[str, str] = {}
        self.respelled = False
        self._seen: tuple[set[str], set[str]] = set(), set()

    @property
    def checksum(self) -> str | None:
        """A checksum of the mapping, which tells mappings apart in a signature."""
        entries = json.dumps(self.mapping, sort_keys=True).encode()
        return f"{zlib.crc32(entries):08x}" if self.mapping else None

    def both(self, gold: Sentence, system: Sentence) -> tuple[Sentence, Sentence]:
        for side, sentence in enumerate((gold, system)):
            roles = {self._mapped(a.role) for f in sentence.frames or () for a in f.arguments}
            self._see(side, roles)
        if not (self.mapping or self.respelled):
            return gold, system
        return self._sentence(gold), self._sentence(system)

    def absorb(self, other: "Renamer") -> None:
        self.mapped |= other.mapped
        for side, roles in enumerate(other._seen):
            self._see(side, roles)

    def _see(self, side: int, roles: set[str]) -> None:
        for role in roles - self._seen[side]:
            self._seen[side].add(role)
            self.respelled |= any(spelled_differently(role, r) for r in self._seen[1 - side])

    def spelled(self, role: str) -> str:
        return standard_role(role) if self.respelled else role

    def _mapped(self, role: str) -> str:
        """Apply the user's mapping to a role.

        `R-X` and `C-X` follow the entry for `X`, unless they have entries of their own.
        """
        if not self.mapping:
            return role
        old = role if role in self.mapping else _LINK.sub("", role, count=1)
        keys = [old] if old in self.mapping else []
        if not keys and self._leaves_propbank:
            keys = [key for key in self.mapping if spelled_differently(key, old)]
        if len(keys) != 1:
            return role
        self.mapped[old] = self.mapping[keys[0]]
        return role.removesuffix(old) + self.mapped[old]

    def _sentence(self, sentence: Sentence) -> Sentence:
        if not sentence.frames:
            return sentence
        return replace(sentence, frames=tuple(map(self._frame, sentence.frames)))

    def _frame(self, frame: Frame) -> Frame:
        renamed = (replace(a, role=self.spelled(self._mapped(a.role))) for a in frame.arguments)
        return replace(frame, arguments=tuple(renamed))
