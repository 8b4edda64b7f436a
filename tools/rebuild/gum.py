"""GUM's sentences with their trees, and the mentions that its Entity attribute marks."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import whodid
from whodid import Sentence

# "(3-person-new-..." opens a mention of entity 3, and "3)" or a bare ")" closes it.
_BRACKET = re.compile(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)")


class Mention(NamedTuple):
    span: tuple[int, int]
    head: int
    entity: int  # within its document
    type: str  # person, organization, place, time, event and so on


def sentences_with_mentions(file: Path) -> Iterator[tuple[Sentence, list[Mention]]]:
    with gzip.open(file, "rt", encoding="utf-8") as stream:
        blocks = stream.read().strip().split("\n\n")
    for sentence, block in zip(whodid.read(file), blocks, strict=True):
        rows = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        yield replace(sentence, frames=None), list(_mentions(sentence, [row[9] for row in rows]))


def _mentions(sentence: Sentence, attributes: list[str]) -> Iterator[Mention]:
    opened: dict[str, list[tuple[int, str]]] = {}
    for word, of_word in enumerate(attributes):
        marks = re.search(r"(?:^|\|)Entity=([^|]*)", of_word)
        for opens, kind, closes_at_once, closes in _BRACKET.findall(marks[1] if marks else ""):
            if opens:
                opened.setdefault(opens, []).append((word, kind))
            entity = closes or (opens if closes_at_once else "")
            if opened.get(entity):  # unless it was opened on an empty node
                start, kind = opened[entity].pop()
                words = range(start, word + 1)
                tops = [index for index in words if sentence.heads[index] not in words]
                head = min(tops, key=lambda index: sentence.tags[index] == "PUNCT")
                yield Mention((start, word + 1), head, int(entity), kind)


def with_entity_types(file: Path) -> Iterator[Sentence]:
    """Yield sentences whose `entities` give the type of each word that heads a mention."""
    for sentence, mentions in sentences_with_mentions(file):
        tags = ["O"] * len(sentence.words)
        for mention in reversed(mentions):  # the shortest mention with that head decides
            tags[mention.head] = f"B-{mention.type.upper()}"
        yield replace(sentence, entities=tuple(tags))
