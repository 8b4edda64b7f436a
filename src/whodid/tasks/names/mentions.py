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
TYPES = KINDS[1:4]  # the table calls anything else a thing
# How a mention hangs from its governor, as Universal Dependencies names it. The first is the rest.
RELATIONS = (
    *("dep", "nsubj", "nsubj:pass", "obj", "obl", "nmod", "nmod:poss"),
    *("appos", "conj", "compound", "expl", "root"),
)
REACH = 10  # a name has fewer words than this on each side of its head
WINDOW = 48  # a mention can refer to one of this many mentions before it

_PRONOUNS = (
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves em 'em",
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves",
    "this that these those",
)
_GROUP_OF = {word: group for group, words in enumerate(_PRONOUNS, 1) for word in words.split()}
_THIRD_PERSON_GROUPS, _SPEAKERS_GROUPS = 4, (5, 6, 7)
_VAGUE = frozenset(
    "one ones something anything nothing everything someone somebody anyone anybody nobody much "  # noqa: SIM905
    "here there who what which".split()
)
_DEFINITE = frozenset({"the", "this", "that", "these", "those"})
_QUOTES = frozenset('"“”')
_BACK = np.arange(1, WINDOW + 1)
_SENTENCES_APART = np.array([1, 2, 3, 4, 6])  # the bounds of the classes that a distance falls in
_MENTIONS_APART = np.array([2, 3, 4, 6, 8, 12, 16, 24, 32])


class Mention(NamedTuple):
    head: int
    span: Span  # its words, less any relative clause or apposition
    words: Sequence[str]  # of the whole sentence
    kind: str
    is_proper: bool
    relation: int = 0  # its place among the `RELATIONS`
    governors: tuple[int, int] = (0, 0)  # the word that it depends on, and that word's own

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
    def names_nothing(self) -> bool:
        """Whether it is a pronoun, or as vague as one, so that nothing is named after it."""
        return bool(self.pronoun_group) or self.words[self.head].lower() in _VAGUE

    @property
    def may_refer_back(self) -> bool:
        if group := self.pronoun_group:
            return group not in _SPEAKERS_GROUPS
        return self.is_proper or self.words[self.span[0]].lower() in _DEFINITE


class _Facts(NamedTuple):
    """The columns of `facts_of`. A word is known by its checksum."""

    sentence: Ints
    head: Ints
    start: Ints
    end: Ints
    group: Ints
    word: Ints
    first_word: Ints
    governing_word: Ints
    governor: Ints
    next_governor: Ints
    relation: Ints
    position: Ints  # among its sentence's mentions
    is_nested: Ints
    is_quoted: Ints


def facts_of(mentions: Sequence[Mention], sentence_number: int) -> Ints:
    """Return a row for each mention, with all that `pairs_of` reads."""
    rows, reached, quoted, read = [], 0, False, 0
    for position, mention in enumerate(mentions):
        head, (start, end), words = mention.head, mention.span, mention.words
        quoted ^= sum(word in _QUOTES for word in words[read:head]) % 2 == 1
        hashed = (words[at].lower() for at in (head, start, mention.governors[0]))
        rows.append(
            (
                *(sentence_number, head, start, end, mention.pronoun_group),
                *(zlib.crc32(word.encode(errors="replace")) for word in hashed),
                *(*mention.governors, mention.relation, position, head < reached, quoted),
            )
        )
        reached, read = max(reached, end), head
    return np.array(rows, np.int64).reshape(-1, len(_Facts._fields))


def pairs_of(facts: Ints, anaphors: Ints) -> tuple[Ints, Floats]:
    """Pair each of the anaphors with the `WINDOW` mentions before it, the nearest first.

    Returns each pair's earlier mention, or -1 before the document's start, and its features.
    """
    earlier = np.maximum(anaphors[:, None] - _BACK, -1)
    this, that = _Facts(*facts[anaphors].T[:, :, None]), _Facts(*facts.T[:, earlier])
    apart = this.sentence - that.sentence
    beside, is_pronoun = apart == 0, that.group > 0
    same_group = (this.group == that.group) & is_pronoun
    is_repeat = (that.word[:, :, None] == that.word[:, None, :]) & (earlier >= 0)[:, None, :]
    repeats, pronouns_between = is_repeat.sum(2), same_group.cumsum(1) - same_group
    is_subject = that.relation == RELATIONS.index("nsubj")
    flags = [
        this.word == that.word,
        (this.word == that.first_word) | (this.first_word == that.word),
        this.first_word == that.first_word,
        this.governing_word == that.governing_word,
        this.relation == that.relation,
        this.is_quoted != that.is_quoted,
        *(same_group, is_pronoun, that.position == 0, that.is_nested > 0),
        *(repeats > 1, repeats > 2, repeats > 4, pronouns_between > 0, pronouns_between > 1),
        is_repeat.argmax(2) < _BACK - 1,  # its word was used again since
        is_subject & (is_subject.cumsum(1) == 1),  # the nearest subject
        that.end - that.start > 3,
        beside & (this.head < that.end),  # it lies inside the earlier one
        beside & (this.start <= that.head),  # the earlier one lies inside it
        beside & (this.start - that.end < 2),  # as in an apposition
        beside & (this.head - that.head < 5),
        beside & (this.governor == that.governor),  # "Bo hit him"
        beside & (this.next_governor == that.governor),  # "Bo said that he paid"
        beside & (this.governor == that.next_governor),  # "When Bo came, he paid"
        beside & ((this.governor == that.head) | (this.next_governor == that.head)),
    ]
    distances = np.broadcast_to(
        _BACK[:, None] < _MENTIONS_APART, (*earlier.shape, len(_MENTIONS_APART))
    )
    features = apart[:, :, None] < _SENTENCES_APART, distances, np.stack(flags, axis=-1)
    return earlier, np.concatenate(features, axis=-1, dtype=np.float32)
