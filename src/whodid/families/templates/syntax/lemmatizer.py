"""Give a known word its most frequent lemma for its tag, and use suffix rules for other words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from whodid.core.sentence import Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.families.templates.syntax.stage import Training, having, values_of, with_values
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.suffix_rules import SuffixLemmatizer
from whodid.roles.stages import Stage


def _tagged_words(sentences: Sequence[Sentence], reads_tags: bool) -> list[tuple[str, str]]:
    """Return each word's tag and form. Without tags, a capital inside a sentence counts as one."""
    if reads_tags:
        words = [word for sentence in sentences for word in sentence.words]
        return list(zip(values_of(sentences, "pos"), words, strict=True))
    return [
        ("name" if place and word[:1].isupper() else "", word)
        for sentence in sentences
        for place, word in enumerate(sentence.words)
    ]


@dataclass(frozen=True)
class Lemmatizer(Stage):
    """The stage that gives each word a lemma."""

    rules: dict[str, SuffixLemmatizer]  # by tag
    uncased: frozenset[str]  # the tags whose words are lower-cased first
    reads_tags: bool

    kind = "lemmatizer"
    provides = frozenset({"lemma"})

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"pos"} if self.reads_tags else ())

    def _lemma(self, tag: str, word: str) -> str:
        if tag not in self.rules:
            return word
        return self.rules[tag].base(word.lower() if tag in self.uncased else word)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        lemma, tagged = cache(self._lemma), _tagged_words(sentences, self.reads_tags)
        return with_values(sentences, "lemma", (lemma(tag, word) for tag, word in tagged))

    def store(self) -> Stored:
        return {
            "bases": [[tag, list(rules.bases.items())] for tag, rules in self.rules.items()],
            "uncased": sorted(self.uncased),
            "reads_tags": self.reads_tags,
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        by_tag = {tag: SuffixLemmatizer(dict(pairs)) for tag, pairs in stored["bases"]}
        for rules in by_tag.values():
            checked_strings([*rules.bases, *rules.bases.values()])
        return cls(by_tag, frozenset(stored["uncased"]), bool(stored["reads_tags"]))


def _loses_capitals(pairs: Sequence[tuple[str, str]]) -> bool:
    """Tell whether the lemmas of capitalized words are mostly in lower case.

    Each distinct word counts once, because the answer is used for rare words.
    """
    kept = Counter(lemma != lemma.lower() for word, lemma in set(pairs) if word != word.lower())
    return kept[False] >= kept[True]


def train_lemmatizer(sentences: Sequence[Sentence], training: Training) -> Lemmatizer:
    """Learn lemmas and suffix rules for each tag, from the sentences that have lemmas."""
    sentences, reads_tags = having(sentences, "lemma"), "pos" in training.layers
    by_tag: dict[str, list[tuple[str, str]]] = {}
    tagged, lemmas = _tagged_words(sentences, reads_tags), values_of(sentences, "lemma")
    for (tag, word), lemma in zip(tagged, lemmas, strict=True):
        by_tag.setdefault(tag, []).append((word, lemma))
    uncased = frozenset(tag for tag, pairs in by_tag.items() if _loses_capitals(pairs))
    rules = {
        tag: SuffixLemmatizer(
            SuffixLemmatizer.commonest((w.lower() if tag in uncased else w, b) for w, b in pairs)
        )
        for tag, pairs in by_tag.items()
    }
    return Lemmatizer(rules, uncased, reads_tags)
