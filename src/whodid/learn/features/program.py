"""Compiling templates to the integer tables that the extraction kernel reads."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from whodid.learn.features import extraction
from whodid.learn.features.extraction import BOTH, ONLY_A, ONLY_P, Program
from whodid.learn.features.murmur import LANES
from whodid.learn.features.templates import MOST_ATOMS, Atom, Position, Template

Key = TypeVar("Key")
_SCOPES = (ONLY_P, ONLY_A, BOTH)
RESERVED_VALUES = 8  # for nothing, yes, no and the placeholders
_PATH_ENDS = (Position("p"), Position("a"))


def hash_text(text: str) -> int:
    """The integer that stands for a string. Computed once for each distinct string."""
    return max(zlib.crc32(text.encode(errors="surrogatepass")), RESERVED_VALUES)


@dataclass
class Columns:
    """The properties and steps that programs read, numbered as they are first met."""

    properties: dict[tuple[str, ...], int] = field(default_factory=dict)
    steps: dict[str, int] = field(
        default_factory=lambda: {name: i for i, name in enumerate(extraction.FIXED_STEPS)}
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
    grams = atom.kind == "path_grams"
    on_path = grams or atom.kind in ("continuity", "path_length")
    columns.morph_items |= atom.kind == "morph_item"
    codes = [
        extraction.KINDS.index(atom.kind),
        _number(columns.properties, ("form",) if grams else atom.properties),
        _number(columns.properties, ("pos",)) if grams else 0,
        extraction.LISTINGS.index(atom.listing or "path"),
        int(atom.directed),
    ]
    for position in (*(_PATH_ENDS if on_path else atom.positions), *_PATH_ENDS)[:2]:
        steps = [_number(columns.steps, step) for step in position.steps]
        anchor = extraction.ANCHORS.index(position.anchor)
        codes += _padded([anchor, *steps], extraction.POSITION_FIELDS)
    return codes


def compile_templates(factor: str, templates: Sequence[Template], columns: Columns) -> Program:
    """`factor` seeds the hashes, so that two factors never share a weight by design."""

    def many(template: Template) -> list[Atom]:
        return [atom for atom in template.atoms if atom.gives_many]

    def part(template: Template, scope: int) -> tuple[Atom, ...]:
        return tuple(x for x in template.atoms if not x.gives_many and _scope([x]) == scope)

    templates = sorted(templates, key=lambda t: (_scope(t.atoms), list(map(repr, many(t)))))
    atoms: dict[Atom, int] = {}
    parts: dict[tuple[Atom, ...], int] = {}
    members, ranges, users, user_bounds = [], [], [], [0]
    for scope in _SCOPES:
        first_atom, first_part = len(atoms), len(parts)
        for index, template in enumerate(templates):
            if piece := part(template, scope):
                if piece not in parts:
                    members.append(
                        _padded([_number(atoms, atom) for atom in piece], MOST_ATOMS + 1)
                    )
                users.append((index, _number(parts, piece)))
        user_bounds.append(len(users))
        first = sum(_scope(t.atoms) < scope for t in templates)
        in_scope = [t for t in templates if _scope(t.atoms) == scope]
        first_many = first + sum(not many(t) for t in in_scope)
        ranges.append(
            [
                first_atom,
                len(atoms),
                first_part,
                len(parts),
                first,
                first + len(in_scope),
                first_many,
            ]
        )
    many_valued = [_padded([_number(atoms, atom) for atom in many(t)], 2) for t in templates]
    seeds = [hash_text(f"{factor}:{template.text}") for template in templates]
    return Program(
        _table([atom_codes(atom, columns) for atom in atoms]),
        _table(members),
        np.array(seeds + [0] * LANES, np.uint32),
        _table(sorted(users, key=lambda user: user[1])),
        np.array(user_bounds, np.int64),
        _table(many_valued),
        _table(ranges),
    )


def _table(rows: Sequence[Sequence[int]]) -> extraction.Table:
    return np.array(rows or [[]], np.int32)
