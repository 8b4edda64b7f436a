"""The phrases of a sentence that mention something, and the features of a pair of them.

A mention is known by one word, its head: the last word of a name, or the "and" of a list.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats, Ints
from whodid.core.sentence import Span

# What a word can head. The first is for a word that heads no mention.
KINDS = ("none", "person", "organization", "place", "time", "event", "thing")
REACH = 10  # a name has fewer words than this on each side of its head
WINDOW = 48  # a mention can refer to one of this many mentions before it

_PRONOUNS = (
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves",
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves",
    "this that these those",
)
_GROUP_OF = {word: group for group, words in enumerate(_PRONOUNS, 1) for word in words.split()}
_THIRD_PERSON_GROUPS = 4
_DEFINITE = frozenset({"the", "this", "that", "these", "those"})
_SENTENCES_APART = (1, 2, 3, 4, 6)  # the bounds of the classes that a distance falls in
_MENTIONS_APART = (2, 3, 4, 6, 8, 12, 16, 24, 32)


class Mention(NamedTuple):
    head: int
    span: Span  # its words, less any relative clause or apposition
    words: Sequence[str]  # of the whole sentence
    kind: str
    is_proper: bool

    @property
    def pronoun_group(self) -> int:
        """The same number for "he", "him" and "his", and 0 for what is no pronoun."""
        word = self.words[self.head]
        is_name = self.is_proper and word.isupper() and len(word) > 1  # "US", "IT"
        return 0 if is_name else _GROUP_OF.get(word.lower(), 0)

    @property
    def is_third_person_pronoun(self) -> bool:
        return 0 < self.pronoun_group <= _THIRD_PERSON_GROUPS

    @property
    def may_refer_back(self) -> bool:
        if self.pronoun_group:
            return self.is_third_person_pronoun
        return self.is_proper or self.words[self.span[0]].lower() in _DEFINITE


def facts_of(mentions: Sequence[Mention], sentence_number: int) -> Ints:
    """Return a row for each mention, with all that `pairs_of` reads."""
    rows = [
        (
            sentence_number,
            mention.head,
            *mention.span,
            mention.pronoun_group,
            zlib.crc32(mention.words[mention.head].lower().encode(errors="replace")),
            zlib.crc32(mention.words[mention.span[0]].lower().encode(errors="replace")),
            position == 0,
        )
        for position, mention in enumerate(mentions)
    ]
    return np.array(rows, np.int64).reshape(-1, 8)


def pairs_of(facts: Ints, anaphors: Ints) -> tuple[Ints, Floats]:
    """Pair each of the anaphors with the `WINDOW` mentions before it, the nearest first.

    Returns each pair's earlier mention, or -1 before the document's start, and its features.
    """
    back = np.arange(1, WINDOW + 1)
    earlier = np.maximum(anaphors[:, None] - back, -1)
    sentence, head, start, _, group, word, first_word, _ = facts[anaphors].T[:, :, None]
    other = facts.T[:, earlier]
    its_sentence, its_head, its_start, its_end, its_group, its_word, its_first, opens = other
    apart = sentence - its_sentence
    features = [
        *(apart < bound for bound in _SENTENCES_APART),
        *(back < bound for bound in _MENTIONS_APART),
        word == its_word,
        (word == its_first) | (first_word == its_word),
        first_word == its_first,
        (group == its_group) & (group > 0),
        its_group > 0,
        opens > 0,
        (apart == 0) & (head < its_end),  # it lies inside the earlier one
        (apart == 0) & (start <= its_head),  # the earlier one lies inside it
        (apart == 0) & (start - its_end < 2),  # as in an apposition
        (apart == 0) & (head - its_head < 5),
        its_end - its_start > 3,
    ]
    return earlier, np.stack(np.broadcast_arrays(*features), axis=-1).astype(np.float32)
