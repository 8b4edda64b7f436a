"""Judging whether a tier holds words, numbers, glosses, or another spelling of a text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from whodid.formats.field.alignment import AFFIX_SIGNS, letters, likeness
from whodid.formats.field.elan.document import ASSOCIATION, Annotation, Tier
from whodid.formats.field.elan.hints import Hint, hint_of

SAME_SPELLING = 0.55  # the likeness from which two tiers hold the same utterances
_SAMPLE = 60  # utterances on which two tiers are compared
_LONGEST_WORD = 22  # letters on average, beyond which it is a sentence without spaces

_GLOSS_MARK = re.compile(r"[-=.:–_][A-Z\d]{2}|\b[123](?:[A-Z]|sg|pl)|[A-Z]{2}[-=.:–]|^[A-Z]{2,}$")
_PHONETIC_LETTER = re.compile("[\u0250-\u02ae\u02c8\u02cc\u02d0]")
_USUAL_TAG = re.compile(
    r"(?i)[-=]?(?:[nva]|adj|adv|det|art|pron?|prep|postp?|adp|[cs]?conj|num|part|prt|ptc|interj"
    r"|intj|noun|verb|aux|dem|propn|nprop|v[ti]|cop|clf|punct|nns?|vb[dz]?|dt|jj|rb)[-=.]?"
)


def share(values: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(map(bool, map(test, values))) / len(values) if values else 0.0


def tokens_of(tier: Tier) -> list[str]:
    return [token for value in tier.values for token in value.split()]


def is_one_to_one(tier: Tier) -> bool:
    """Return whether no annotation of the parent tier has more than one of this tier's."""
    parents = tier.parent.annotations if tier.parent else ()
    return all(len(parent.children.get(tier, ())) < 2 for parent in parents)


def has_single_words(tier: Tier) -> bool:
    values = tier.values
    is_short = sum(map(len, values)) <= _LONGEST_WORD * len(values)
    return is_short and share(values, lambda value: len(value.split()) == 1) >= 0.7


def divides_into_words(tier: Tier) -> bool:
    """Return whether a tier's linguistic type and values suit words or morphemes."""
    if tier.constraint == ASSOCIATION or tier.has_vocabulary or not has_single_words(tier):
        return False
    # In a script without spaces, a tier of phrases has one "word" in each annotation too.
    has_words_under_it = any(hint_of(child) is Hint.WORDS for child in tier.children)
    is_phrases = hint_of(tier) is Hint.TEXT and has_words_under_it
    return hint_of(tier) in (None, Hint.TEXT, Hint.WORDS, Hint.MORPHEMES) and not is_phrases


def holds_numbers(tier: Tier) -> bool:
    """Return whether a tier holds references such as "story.001", or dates, rather than speech."""
    values = tier.values
    if share(values, re.compile(r"\d").search) < 0.9:
        return False
    if hint_of(tier) is Hint.REFERENCE:
        return True
    stems = {re.sub(r"\d.*", "", value) for value in values}
    most_words = 1 if len(values) == 1 else 2
    is_short = share(values, lambda value: len(value.split()) <= most_words) >= 0.9
    return is_short and len(stems) <= 1 + len(values) // 10


def holds_labels(tier: Tier) -> bool:
    """Return whether a tier's values are a word or two each, with no sentence's punctuation."""
    is_short = len(tokens_of(tier)) <= 2.5 * len(tier.values)
    return is_short and share(tier.values, re.compile(r"[.?!,…。？！]").search) < 0.3


def holds_tags(tier: Tier) -> bool:
    return share(tokens_of(tier), _USUAL_TAG.fullmatch) >= 0.6


def holds_glosses(tier: Tier) -> bool:
    """Return whether a tier has abbreviations such as "see-PST", as the Leipzig rules have them."""
    return share(tokens_of(tier), _GLOSS_MARK.search) >= 0.15


def affix_share(tier: Tier) -> float:
    """Give the share of a tier's tokens in which a morpheme's boundary is marked."""
    return share(tokens_of(tier), lambda x: letters(x) and any(sign in x for sign in AFFIX_SIGNS))


def is_phonetic(tier: Tier) -> bool:
    return share(tokens_of(tier), _PHONETIC_LETTER.search) >= 0.4


def _lines(utterances: Sequence[Annotation], one: Tier, other: Tier) -> Iterator[tuple[str, str]]:
    """Yield the two tiers' text for a sample of the utterances that have both."""
    lines = ((" ".join(u.values(one)), " ".join(u.values(other))) for u in utterances)
    return islice(filter(all, lines), _SAMPLE)


class Comparison:
    """A comparer of tiers that depend on the same utterances."""

    def __init__(self, utterances: Sequence[Annotation]) -> None:
        self._utterances = utterances

    def spells(self, one: Tier, other: Tier) -> bool:
        return self.likeness(one, other) >= SAME_SPELLING

    def quotes(self, one: Tier, other: Tier) -> bool:
        """Return whether one tier has some of the other's words, and hardly any of its own."""
        found = []
        for line, others in _lines(self._utterances, one, other):
            known = set(map(letters, others.split()))
            found += [letters(token) in known for token in line.split()]
        return sum(found) >= 0.9 * len(found) > 0

    def likeness(self, one: Tier, other: Tier) -> float:
        return likeness(_lines(self._utterances, one, other))

    def token_ratio(self, one: Tier, other: Tier) -> float:
        """Give the number of tokens that one tier has for each token of the other."""
        counts = self._token_counts(one, other)
        return sum(count for count, _ in counts) / max(sum(count for _, count in counts), 1)

    def letter_ratio(self, one: Tier, other: Tier) -> float:
        lines = list(_lines(self._utterances, one, other))
        return sum(len(line) for line, _ in lines) / max(sum(len(line) for _, line in lines), 1)

    def is_word_for_word(self, one: Tier, other: Tier) -> bool:
        counts = self._token_counts(one, other)
        return sum(count == others for count, others in counts) >= 0.7 * len(counts) > 0

    def _token_counts(self, one: Tier, other: Tier) -> list[tuple[int, int]]:
        def count(line: str) -> int:
            return sum(bool(letters(token)) for token in line.split())

        return [(count(a), count(b)) for a, b in _lines(self._utterances, one, other)]
