"""Which mentions may refer back, to which earlier ones, and the features of each such pair."""

from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Bools, Floats, Ints
from whodid.tasks.names.mentions import DEFINITE, KINDS, RELATIONS

WINDOW = 48  # a mention can refer to one of this many mentions before it

_BACK = np.arange(1, WINDOW + 1)
_SENTENCES_APART = (1, 2, 3, 4, 6)  # the bounds of the classes that a distance falls in
_MENTIONS_APART = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_DEFINITE = np.array([hash(word) for word in DEFINITE])
_SUBJECT, _APPOSITION = RELATIONS.index("nsubj"), RELATIONS.index("appos")


class Facts(NamedTuple):
    """What `pairs_of` reads, with a value for each mention. An array of them has a row for each.

    That array holds a truth as 0 or 1.
    A word is known by the hash of its lower case, since words are only compared with each other.
    """

    document: Ints
    sentence: Ints
    head: Ints
    start: Ints
    end: Ints
    group: Ints
    kind: Ints
    word: Ints
    first_word: Ints
    governing_word: Ints
    governor: Ints
    next_governor: Ints
    relation: Ints
    is_proper: Bools
    is_predicate: Bools  # as "a plumber" is in "Bo is a plumber"
    is_first: Bools  # of its sentence's mentions
    is_nested: Bools
    is_quoted: Ints


def anaphors_of(facts: Ints, first: int = 0) -> Ints:
    """Return the mentions, from the `first` on, that are worth linking to an earlier one.

    Most nouns are not. A repeated one counts with its first use anyway, and "the thing" is too
    seldom linked rightly to another word, unless that is a name which holds it.
    """
    every, new = Facts(*facts), Facts(*facts[:, first:])
    is_definite = (new.first_word[:, None] == _DEFINITE).any(1) & (new.is_proper == 0)
    earlier = _earlier(every.document, np.arange(first, facts.shape[1]))
    in_name = (every.word[earlier] == new.word[:, None]) & (every.is_proper[earlier] > 0)
    may_have_name = (new.kind <= KINDS.index("place")) | (in_name & (earlier >= 0)).any(1)
    is_description = (new.relation == _APPOSITION) | (new.is_predicate > 0)
    is_wanted = (new.group > 0) | is_description | (is_definite & may_have_name)
    return first + np.flatnonzero(is_wanted & (earlier[:, 0] >= 0))


def _earlier(document: Ints, anaphors: Ints) -> Ints:
    earlier = np.maximum(anaphors[:, None] - _BACK, -1)
    return np.where(document[earlier] == document[anaphors, None], earlier, -1)


def pairs_of(facts: Ints, anaphors: Ints) -> tuple[Ints, Floats]:
    """Pair each of the anaphors with the `WINDOW` mentions before it, the nearest first.

    Returns each pair's earlier mention, or -1 before the document's start, and its features.
    """
    earlier = _earlier(Facts(*facts).document, anaphors)
    this, that = Facts(*facts[:, anaphors, None]), Facts(*facts.take(earlier, 1))
    apart, is_present = this.sentence - that.sentence, earlier >= 0
    beside, is_pronoun = apart == 0, that.group > 0
    same_group = (this.group == that.group) & is_pronoun
    is_repeat = (that.word[:, :, None] == that.word[:, None, :]) & is_present[:, None, :]
    repeats, pronouns_between = is_repeat.sum(2, np.int8), same_group.cumsum(1) - same_group
    is_subject = that.relation == _SUBJECT
    flags = [
        *(apart < bound for bound in _SENTENCES_APART),
        *(is_present & (bound > _BACK) for bound in _MENTIONS_APART),
        this.word == that.word,
        (this.word == that.first_word) | (this.first_word == that.word),
        this.first_word == that.first_word,
        this.governing_word == that.governing_word,
        this.governing_word == that.word,  # "an oath ... It is an oath"
        this.relation == that.relation,
        this.is_quoted != that.is_quoted,
        *(same_group, is_pronoun, that.is_first > 0, that.is_nested > 0),
        *(repeats > 1, repeats > 2, repeats > 4, pronouns_between > 0, pronouns_between > 1),
        is_repeat.argmax(2) < _BACK - 1,  # its word was used again since
        is_subject & (is_subject.cumsum(1) == 1),  # the nearest subject
        that.end - that.start > 3,
        beside & (this.head < that.end),  # it lies inside the earlier one
        beside & (this.start <= that.head),  # the earlier one lies inside it
        beside & (this.start - that.end < 2),  # as in an apposition
        beside & (this.head - that.head < 5),
        beside & (this.head == that.governor),  # "Bo is a plumber"
        beside & (this.governor == that.governor),  # "Bo hit him"
        beside & (this.next_governor == that.governor),  # "Bo said that he paid"
        beside & (this.governor == that.next_governor),  # "When Bo came, he paid"
        beside & ((this.governor == that.head) | (this.next_governor == that.head)),
    ]
    features = np.array(flags) & is_present
    return earlier, features.transpose(1, 2, 0).astype(np.float32, order="C")
