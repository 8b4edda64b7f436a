"""The model-labelled passages and nouns in `passages/`, which cover genres that GUM lacks.

A passage is a line of a `.txt` file. A mark follows the head of a mention: in "Acme#1o paid. It#1",
the digit is the entity and the letter is the kind. A pronoun without a mark refers to no phrase.
A line of `nouns.tsv` has one or two kinds, and the nouns that nearly always have them.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from rebuild.coreference import Document, Known
from whodid.core.arrays import Floats
from whodid.tasks.names.mentions import GROUP_OF, KINDS, THEY, THIS
from whodid.text.sentences import split_text

PASSAGES = Path(__file__).with_name("passages")
_KIND_OF_LETTER = {"p": "person", "o": "organization", "l": "place", "t": "thing", "e": "event"}
_MARK = re.compile(r"#(\d?)([polte]?)")


def written_documents() -> Iterator[Document]:
    for file in sorted(PASSAGES.glob("*.txt")):
        yield from map(_document_of, file.read_text("utf-8").splitlines())


def _document_of(line: str) -> Document:
    marks = {len(_MARK.sub("", line[: mark.start()])): mark for mark in _MARK.finditer(line)}
    document = Document(list(split_text(_MARK.sub("", line))), {}, "written")
    for number, sentence in enumerate(document.sentences):
        for index, (start, end) in enumerate(sentence.offsets):
            mark = next((mark for after, mark in marks.items() if start < after <= end), None)
            if mark or GROUP_OF.get(sentence.words[index].lower(), THIS) <= THEY:
                entity, letter = mark.groups() if mark else ("", "")
                known = Known(entity or (number, index), _KIND_OF_LETTER.get(letter, "none"))
                document.mentions[number, index] = known
    return document


@cache
def kinds_of_nouns() -> dict[str, Floats]:
    """Return the probability of each of the `KINDS` for each listed noun, and for its plural."""
    nouns = {}
    for line in (PASSAGES / "nouns.tsv").read_text("utf-8").splitlines():
        kinds, words = map(str.split, line.split("\t"))
        shares = np.float32([(kind in kinds) / len(kinds) for kind in KINDS])
        nouns |= dict.fromkeys([*words, *map(_plural, words)], shares)
    return nouns


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
