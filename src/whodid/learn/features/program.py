"""Compile templates to the integer tables that the extraction kernel reads."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

import numpy as np

from whodid.learn.features.codes import ANCHORS, KINDS, LISTINGS, POSITION_FIELDS
from whodid.learn.features.murmur import LANES
from whodid.learn.features.tables import BOTH, FIXED_STEPS, ONLY_A, ONLY_P, Program, Table
from whodid.learn.features.templates import MOST_ATOMS, Atom, Position, Template

Key = TypeVar("Key")
_SCOPES = (ONLY_P, ONLY_A, BOTH)
RESERVED_VALUES = 8  # for nothing, yes, no and the placeholders
_PATH_ENDS = (Position("p"), Position("a"))


def hash_text(text: str) -> int:
    """Return the integer that stands for a string. It is never one of the reserved values."""
    return max(zlib.crc32(text.encode(errors="surrogatepass")), RESERVED_VALUES)


@dataclass
class Columns:
    """The properties and steps that programs read, numbered as they are first met."""

    properties: dict[tuple[str, ...], int] = field(default_factory=dict)
    steps: dict[str, int] = field(
        default_factory=lambda: {name: i for i, name in enumerate(FIXED_STEPS)}
    )
    morph_items: bool = False


def _number(known: dict[Key, int], key: Key) -> int:
    return known.setdefault(key, len(known))


def _scope(atoms: Sequence[Atom]) -> int:
    anchors = {anchor for atom in atoms for anchor in atom.anchors}
    return ONLY_P if anchors == {"p"} else ONLY_A if anchors == {"a"} else BOTH


def _padded(codes: list[int], width: int) -> list[int]:
    return codes + [-1] * (width - len(codes))


def atom_codes(atom: Atom, columns: Columns) -> list[int]:
    """Encode an atom as a row of integers, adding what it reads to `columns`."""
    grams = atom.kind == "path_grams"
    on_path = grams or atom.kind in ("continuity", "path_length")
    columns.morph_items |= atom.kind == "morph_item"
    codes = [
        KINDS.index(atom.kind),
        _number(columns.properties, ("form",) if grams else atom.properties),
        _number(columns.properties, ("pos",)) if grams else 0,
        LISTINGS.index(atom.listing or "path"),
        int(atom.directed),
    ]
    for position in (*(_PATH_ENDS if on_path else atom.positions), *_PATH_ENDS)[:2]:
        steps = [_number(columns.steps, step) for step in position.steps]
        anchor = ANCHORS.index(position.anchor)
        codes += _padded([anchor, *steps], POSITION_FIELDS)
    return codes


def compile_templates(factor: str, templates: Sequence[Template], columns: Columns) -> Program:
    """Compile one factor's templates.

    The factor's name seeds the hashes, so two factors share a weight only by collision.
    """

    def many(template: Template) -> list[Atom]:
        return [atom for atom in template.atoms if atom.gives_many]

    def part(template: Template, scope: int) -> tuple[Atom, ...]:
        return tuple(x for x in template.atoms if not x.gives_many and _scope([x]) == scope)

    def order(template: Template) -> tuple[int, list[str], list[str]]:
        lists, of_both = (list(map(repr, x)) for x in (many(template), part(template, BOTH)))
        return _scope(template.atoms), lists, of_both

    templates = sorted(templates, key=order)
    atoms: dict[tuple[int, Atom], int] = {}  # a many-valued one is read in its template's scope
    members: list[list[int]] = []
    many_valued: list[list[int]] = []
    part_of, ranges = [], []
    for scope in _SCOPES:
        starts = len(atoms), len(members), len(many_valued)
        parts: dict[tuple[Atom, ...], int] = {(): 0}
        part_of.append([_number(parts, part(t, scope)) for t in templates] + [0] * LANES)
        for piece in list(parts)[1:]:
            members.append(_padded([_number(atoms, (scope, x)) for x in piece], MOST_ATOMS + 1))
        in_scope = [many(t) for t in templates if _scope(t.atoms) == scope]
        many_valued += [_padded([_number(atoms, (scope, x)) for x in each], 2) for each in in_scope]
        ends = len(atoms), len(members), len(many_valued)
        ranges.append([*chain(*zip(starts, ends, strict=True)), starts[2] + in_scope.count([])])
    seeds = [hash_text(f"{factor}:{template.text}") for template in templates]
    return Program(
        _table([atom_codes(atom, columns) for _, atom in atoms]),
        _table(members),
        np.array(seeds + [0] * LANES, np.uint32),
        _table(part_of),
        _table(many_valued),
        _table(ranges),
    )


def _table(rows: Sequence[Sequence[int]]) -> Table:
    return np.array(rows or [[]], np.int32)
