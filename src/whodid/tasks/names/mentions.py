"""The phrases of a sentence that mention something.

A mention is known by one word, its head: the last word of a name, or the "and" of a list.
"""

from collections.abc import Sequence
from typing import NamedTuple

from whodid.core.sentence import Span

# What a word can head. The first is for a word that heads no mention.
KINDS = ("none", "person", "organization", "place", "time", "event", "thing")
TYPES = (*KINDS[1:4], "thing")  # the table calls a time or an event a thing
# How a mention hangs from its governor, as Universal Dependencies names it. The first is the rest.
RELATIONS = (
    *("dep", "nsubj", "nsubj:pass", "obj", "obl", "nmod", "nmod:poss"),
    *("appos", "conj", "compound", "expl", "root"),
)
REACH = 10  # a name has fewer words than this on each side of its head

# The groups of pronouns. A mention that is no pronoun has the group 0.
HE, SHE, IT, THEY, THIS, ME, WE, YOU = range(1, 9)
_PRONOUNS = {
    HE: "he him his himself",
    SHE: "she her hers herself",
    IT: "it its itself",
    THEY: "they them their theirs themselves em 'em",
    THIS: "this that these those",
    ME: "i me my mine myself",
    WE: "we us our ours ourselves",
    YOU: "you your yours yourself yourselves",
}
# These name nothing and get no name, so they take no place among the mentions that are linked.
SPEAKERS = (ME, WE, YOU)
DEFINITE = ("the", "this", "that", "these", "those")
GROUP_OF = {word: group for group, words in _PRONOUNS.items() for word in words.split()}
_VAGUE = frozenset(
    "one ones something anything nothing everything someone somebody anyone anybody nobody much "  # noqa: SIM905
    "here there who what which first second third former latter".split()
)

TypeWeights = Sequence[float]  # for each of the `TYPES`, in proportion to its probability


class Mention(NamedTuple):
    head: int
    word: str  # its head, in lower case
    span: Span  # its words, less any relative clause or apposition
    kind: str
    types: TypeWeights
    is_proper: bool
    pronoun_group: int
    relation: int  # its place among the `RELATIONS`
    governor: int  # the word that it depends on

    @property
    def is_third_person_pronoun(self) -> bool:
        return HE <= self.pronoun_group <= THEY

    @property
    def names_nothing(self) -> bool:
        """Whether it is a pronoun, or as vague as one, so that nothing is named after it."""
        return self.pronoun_group > 0 or self.word in _VAGUE


def pronoun_group(word: str, is_proper: bool) -> int:
    is_name = is_proper and word.isupper() and len(word) > 1  # "US", "IT"
    return 0 if is_name else GROUP_OF.get(word.lower(), 0)
