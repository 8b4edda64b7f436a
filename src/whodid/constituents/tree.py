"""A sentence's constituent tree, laid out for walking."""

from dataclasses import dataclass

from whodid.core.sentence import Span


@dataclass(frozen=True, slots=True)
class Tree:
    """Node w is the tag over word w. The phrases follow, each before those inside it."""

    words: tuple[str, ...]  # in lower case
    labels: list[str]  # without function tags
    functions: list[str]  # as "SBJ" or "LOC-PRD"; mostly empty
    spans: list[Span]
    parents: list[int]  # -1 at the top
    children: list[list[int]]
    heads: list[int]  # each node's head word
