"""An index of one sentence's words and frames, so that each event is read in constant time."""

from functools import cached_property, lru_cache

from whodid.core.sentence import Frame, Sentence, Span
from whodid.core.tags import is_punctuation

_LONGEST_ANTECEDENT = 60  # words
# After one of these, "that" or "who" is no relative pronoun: "So that worries me", "We asked who".
_NO_ANTECEDENT = frozenset(
    "about and as ask asked asks because but did do does if is know knew knows now of on or "  # noqa: SIM905
    "said say says see so then think to was well when will wonder wondered would".split()
)


@lru_cache(1 << 15)
def _lower(word: str) -> str:
    return word.lower().replace("’", "'")


class Wording:
    """A labelled sentence, with its words in lower case and its frames by their predicates."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.words = list(map(_lower, sentence.words))
        self.frames: dict[int, Frame] = {f.predicate.index: f for f in sentence.frames or ()}

    @property
    def text(self) -> str:
        return self.sentence.text or " ".join(self.sentence.words)

    @cached_property
    def _farthest_ends(self) -> dict[int, int]:
        """For each word where an argument starts, the end of the longest such argument."""
        ends: dict[int, int] = {}
        for frame in self.frames.values():
            for start, end in (argument.span for argument in frame.arguments if argument.span):
                ends[start] = max(end, ends.get(start, 0))
        return ends

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    def word(self, index: int) -> str:
        """Return a word in lower case, or an empty string beyond the sentence's edges."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def starts_argument(self, start: int, *, covering: int) -> bool:
        """Tell whether an argument of any frame starts at one word and covers another."""
        return self._farthest_ends.get(start, 0) > covering

    def antecedent(self, pronoun: int) -> Span | None:
        """Return the words before a relative pronoun, in the shortest argument that holds it."""
        end = pronoun
        while end and is_punctuation(self.words[end - 1]):
            end -= 1
        follows_comma = end < pronoun
        if self.word(end - 1) in _NO_ANTECEDENT and not follows_comma:
            return None
        if self.words[pronoun] == "that":
            follows_verb = end - 1 in self.frames and self.frames[end - 1].arguments
            if follows_comma or follows_verb:  # as in "She said that was all"
                return None
        for start in range(end - 1, max(end - 1 - _LONGEST_ANTECEDENT, -1), -1):
            if self.starts_argument(start, covering=pronoun):
                return start, end
        # In "It cracked, which annoyed me", the pronoun stands for the whole clause.
        return (0, end) if follows_comma and end and self.words[pronoun] == "which" else None
