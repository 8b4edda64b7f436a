"""What a model knows about predicates: their voice, their clusters and their frame files' roles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored
from whodid.formats.propbank import Roleset
from whodid.learn.features.voice import Voice
from whodid.learn.suffix_rules import SuffixLemmatizer

UNKNOWN = "?"
_LEAST_FRAMES = 3
_VERBS_PER_CLUSTER = 12
_MOST_CLUSTERS = 64
_DIMENSIONS = 32


@dataclass(frozen=True)
class Verbs:
    """Facts about verbs, looked up by lemma or by any form that was seen as a predicate."""

    voice: Voice
    lemmas: Mapping[str, str]  # of the forms that differ from theirs
    clusters: Mapping[str, str]
    argument_sets: Mapping[str, str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], rolesets: Iterable[Roleset], voice: Voice) -> Self:
        commonest = SuffixLemmatizer.commonest(
            (sentence.words[frame.predicate.index].lower(), _lemma(sentence, frame))
            for sentence in sentences
            for frame in sentence.frames or ()
        )
        lemmas = {form: lemma for form, lemma in commonest.items() if form != lemma}
        return cls(voice, lemmas, _clusters(sentences), _argument_sets(rolesets))

    def cluster(self, word: str) -> str:
        return self._find(self.clusters, word.lower())

    def argument_set(self, word: str) -> str:
        """Return the numbered roles that any of the word's senses may have, as in "0 1 2"."""
        return self._find(self.argument_sets, word.lower())

    def _find(self, table: Mapping[str, str], word: str) -> str:
        return table.get(self.lemmas.get(word, word), table.get(word, UNKNOWN))

    def store(self) -> Stored:
        return {**vars(self), "voice": self.voice.store()}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        lemmas, clusters, argument_sets = (
            {str(word): str(value) for word, value in stored[name].items()}
            for name in ("lemmas", "clusters", "argument_sets")
        )
        return cls(Voice.restore(stored["voice"]), lemmas, clusters, argument_sets)


def _lemma(sentence: Sentence, frame: Frame) -> str:
    predicate = frame.predicate
    of_sense = "" if sentence.lemmas else (predicate.sense or "").rpartition(".")[0]
    lemma = predicate.lemma or of_sense or (sentence.lemmas or sentence.words)[predicate.index]
    return lemma.lower().partition("_")[0]  # turn_off is a use of turn


def _argument_sets(rolesets: Iterable[Roleset]) -> dict[str, str]:
    numbers: defaultdict[str, set[str]] = defaultdict(set)
    for roleset in rolesets:
        for alias in roleset.aliases:
            if alias.pos != "l":  # make_turn is no sense of make
                numbered = (role.number for role in roleset.roles if role.number != "M")
                numbers[alias.text.lower().partition("_")[0]].update(numbered)
    return {lemma: " ".join(sorted(numbered)) for lemma, numbered in numbers.items()}


def _shared_arguments(sentences: Sequence[Sentence]) -> dict[str, Counter[tuple[str, ...]]]:
    """Count the roles of each lemma that has enough frames.

    Each role is counted alone, with its side of the predicate, and with its word.
    """
    contexts: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    frames: Counter[str] = Counter()
    for sentence in sentences:
        for frame in sentence.frames or ():
            lemma = _lemma(sentence, frame)
            frames[lemma] += 1
            for argument in frame.arguments:
                word = (
                    argument.head if argument.head is not None else (argument.span or (0, 1))[1] - 1
                )
                side = "before" if word < frame.predicate.index else "after"
                role, form = argument.role, sentence.words[word].lower()
                contexts[lemma].update([(role,), (role, "", side), (role, form)])
    return {lemma: counts for lemma, counts in contexts.items() if frames[lemma] >= _LEAST_FRAMES}


def _clusters(sentences: Sequence[Sentence]) -> dict[str, str]:
    """Cluster the lemmas by Ward's method, on the main axes of their argument distributions."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import svds

    contexts = _shared_arguments(sentences)
    count = min(len(contexts) // _VERBS_PER_CLUSTER, _MOST_CLUSTERS)
    if count < 2:
        return {}
    numbers: dict[tuple[str, ...], int] = {}
    cells = [
        (row, numbers.setdefault(context, len(numbers)), times)
        for row, counts in enumerate(contexts.values())
        for context, times in counts.items()
    ]
    rows, columns, times = np.array(cells).T
    # Square roots of shares make Euclidean distance Hellinger's, which rare verbs do not skew.
    shares = coo_array((np.sqrt(times / np.bincount(rows, times)[rows]), (rows, columns)))
    axes = min(_DIMENSIONS, min(shares.shape) - 1)
    left, sizes, _ = svds(shares, axes, v0=np.ones(min(shares.shape)))
    found = fcluster(ward(left * sizes), count, "maxclust")
    return {lemma: f"c{cluster}" for lemma, cluster in zip(contexts, found, strict=True)}
