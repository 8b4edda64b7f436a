"""Scoring files that name their roles differently: a user's mapping, then the usual spellings."""

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import replace

from whodid.core.errors import Place, WhodidError
from whodid.core.files import FilePath, display_name, read_lines
from whodid.core.sentence import Frame, Sentence
from whodid.core.spelling import spelled_differently, standard_role

RoleMap = Mapping[str, str] | FilePath

_LINK = re.compile("(?:[RC]-)*")
_REMEDY = "Write a role and its new name on each line, as in: Agent ARG0"


def read_role_map(path: FilePath) -> dict[str, str]:
    """Two roles a line, apart by spaces or as a spreadsheet saves them; or one JSON object."""
    name = display_name(path)
    lines = [(number, line.strip()) for number, line in read_lines(path)]
    if "".join(line for _, line in lines).startswith("{"):
        try:
            return _checked(json.loads("\n".join(line for _, line in lines)), Place(name))
        except json.JSONDecodeError as error:
            place = Place(name, error.lineno)
            raise WhodidError(f"this is not JSON ({error.msg})", _REMEDY, place) from None
    mapping: dict[str, str] = {}
    for number, line in lines:
        entry = re.sub(r"(^|\s)#.*", "", line).strip()
        cells = re.split(r"[\t,;]" if re.search(r"[\t,;]", entry) else r"\s+", entry)
        roles = [role for cell in cells if (role := cell.strip().strip('"').strip())]
        if not roles:
            continue
        if len(roles) != 2:
            raise WhodidError(f"{line!r} is not a pair of roles", _REMEDY, Place(name, number))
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


def _checked(mapping: Mapping[str, str], place: Place | None = None) -> dict[str, str]:
    for old, new in mapping.items():
        if not (isinstance(old, str) and isinstance(new, str) and old and new):
            raise WhodidError(
                f"the role mapping has {old!r}: {new!r}", "Map role names to role names", place
            )
    return dict(mapping)


class Renamer:
    """Renames the roles of both sides as they stream by, and remembers what it did.

    Respelling starts once the sides have shown one role in two spellings. Up to then it could
    have made no match, and files in one spelling are never touched.
    """

    def __init__(self, role_map: RoleMap | None) -> None:
        if role_map is None or isinstance(role_map, Mapping):
            self.mapping = _checked(role_map or {})
        else:
            self.mapping = read_role_map(role_map)
        self.mapped: dict[str, str] = {}
        self.respelled = False
        self._seen: tuple[set[str], set[str]] = set(), set()

    @property
    def checksum(self) -> str | None:
        """Tells mappings apart in a signature."""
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
        """`R-X` and `C-X` follow `X`, unless they have entries of their own."""
        if not self.mapping:
            return role
        old = role if role in self.mapping else _LINK.sub("", role, count=1)
        if old not in self.mapping:
            return role
        self.mapped[old] = self.mapping[old]
        return role.removesuffix(old) + self.mapping[old]

    def _sentence(self, sentence: Sentence) -> Sentence:
        if not sentence.frames:
            return sentence
        return replace(sentence, frames=tuple(map(self._frame, sentence.frames)))

    def _frame(self, frame: Frame) -> Frame:
        renamed = (replace(a, role=self.spelled(self._mapped(a.role))) for a in frame.arguments)
        return replace(frame, arguments=tuple(renamed))
