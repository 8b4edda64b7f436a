"""The parse column of CoNLL-2005 and CoNLL-2012, and the labels that it shares with Penn files."""

import re
from collections.abc import Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.phrases import TOP, Phrase, WellFormed, without_empty
from whodid.formats.base import Output
from whodid.formats.columns.table import NO_BLANK_LINE, Table

WRAPPERS = frozenset({TOP, "ROOT", "S1", ""})

_CELL = re.compile(r"((?:\([^*()]*)*)\*((?:[^*()]*\))*)")
_LABEL = re.compile(r"(-.*|[^-=]*)(.*?)((?:[-=]\d{1,9}){0,2})")
_UNFIT = re.compile(r"[\s\0()*]|\A\Z")

# Most nodes recur from sentence to sentence, so that sharing them saves both time and memory.
_phrase = lru_cache(1 << 16)(Phrase)

Node = list[Any]  # A node holds the fields of a Phrase whose end is not yet known.


@lru_cache(1 << 12)
def split_label(text: str) -> tuple[str, tuple[str, ...], str]:
    """Split a label into category, function tags and co-index. `Phrase.full_label` joins them."""
    match = _LABEL.fullmatch(text)
    assert match is not None
    label, functions, coindex = match.groups()
    if functions.startswith("="):
        return intern(text), (), ""
    return intern(label), tuple(functions.split("-")[1:]), coindex


def finished(nodes: list[Node], length: int) -> WellFormed:
    """Return the nodes as a tree under one TOP node, which replaces any other wrapper."""
    one_root = all(node[3] is not None for node in nodes[1:]) and nodes[0][1:3] == [0, length]
    if one_root and nodes[0][0] in WRAPPERS:
        nodes[0][0] = TOP
    else:
        for node in nodes:
            node[3] = 0 if node[3] is None else node[3] + 1
        nodes.insert(0, [TOP, 0, length, None])
    return WellFormed([_phrase(*node) for node in nodes])


def too_deep(place: Place | None) -> WhodidError:
    cause = f"this tree is nested past the limit of {limits.DEEPEST_TREE:,} levels"
    return WhodidError(cause, "Look for missing closing brackets", place)


@lru_cache(1 << 12)
def _brackets(cell: str) -> tuple[list[tuple[str, tuple[str, ...], str]], int] | None:
    match = _CELL.fullmatch(cell)
    if match is None:
        return None
    return list(map(split_label, match[1].split("(")[1:])), match[2].count(")")


def read_phrases(table: Table, cells: Sequence[str]) -> WellFormed | None:
    if set(cells) <= {"*", "-", "_"}:
        return None
    nodes: list[Node] = []
    lowest: int | None = None
    depth = 0
    for word, cell in enumerate(cells):
        if (depth := depth + cell.count("(")) > limits.DEEPEST_TREE:
            raise too_deep(table.place)
        depth -= cell.count(")")
        brackets = _brackets(cell)
        if brackets is None:
            raise table.error(
                word,
                f"{cell[:40]!r} is not a piece of a tree",
                "Write it as in (S(NP*, * or *)), or check `format`",
            )
        for label, functions, coindex in brackets[0]:
            nodes.append([label, word, word, lowest, functions, coindex])
            lowest = len(nodes) - 1
        for _ in range(brackets[1]):
            if lowest is None:
                raise table.error(
                    word,
                    f"the tree's {cell[-40:]!r} closes a bracket that is not open",
                    "Balance the brackets of this sentence's tree",
                )
            nodes[lowest][2] = word + 1
            lowest = nodes[lowest][3]
    if lowest is not None:
        raise table.error(
            nodes[lowest][1],
            f"the tree's bracket ({nodes[lowest][0]} is never closed",
            f"Balance the brackets of this sentence's tree, or {NO_BLANK_LINE}",
        )
    return finished(nodes, len(cells))


def phrase_cells(phrases: tuple[Phrase, ...], out: Output) -> list[str]:
    overt = without_empty(phrases)
    if len(overt) < len(phrases):
        out.drop("empty elements")
    opening: list[list[str]] = [[] for _ in range(phrases[0].end)]
    closing = [0] * len(opening)
    for phrase in overt:
        label = _UNFIT.sub("_", phrase.full_label)
        if label != phrase.full_label:
            out.warn(f"'_' stands for what a {out.format} cell cannot hold")
        opening[phrase.start].append(f"({label}")
        closing[phrase.end - 1] += 1
    return [f"{''.join(a)}*{')' * b}" for a, b in zip(opening, closing, strict=True)]


def read_entities(table: Table, cells: Sequence[str]) -> tuple[str, ...]:
    """Read an entity column as tags such as B-PERSON, I-PERSON and O, ignoring nested ones."""
    tags: list[str] = []
    depth, first = 0, 0
    for word, cell in enumerate(cells):
        cell = cell if "*" in cell else cell.replace(")", "*)", 1)
        brackets = ([], 0) if cell in ("-", "_") else _brackets(cell)
        if brackets is None or brackets[1] > depth + len(brackets[0]):
            raise table.error(
                word,
                f"the entity cell {cells[word][:40]!r} is malformed or closes what is not open",
                "Write (PERSON), or (PERSON* and *) around the entity's words",
            )
        if depth:
            tags.append(intern(f"I{tags[-1][1:]}"))
        elif brackets[0]:
            first = word
            tags.append(intern(f"B-{re.split(r'[(*]', cell)[1]}"))
        else:
            tags.append("O")
        depth += len(brackets[0]) - brackets[1]
    if depth:
        raise table.error(first, f"the entity ({tags[first][2:]} is never closed", "End it with *)")
    return tuple(tags)


def entity_cells(tags: Sequence[str], *, starred: bool) -> list[str]:
    """Return the cells of an entity column.

    An entity of one word is `(PER*)` if `starred`, and otherwise `(PERSON)`.
    """
    cells = []
    for before, tag, after in zip(("O", *tags), tags, (*tags[1:], "O"), strict=False):
        name = _UNFIT.sub("_", tag[2:])
        opens = tag != "O" and (tag[0] == "B" or before[2:] != tag[2:])
        closes = tag != "O" and after != f"I{tag[1:]}"
        star = "*" if starred or not (opens and closes) else ""
        cells.append(f"{f'({name}' * opens}{star}{')' * closes}")
    return cells
