"""A maximum-entropy classifier over the options seen with a key, such as a lemma's senses.

Features are hashed together with the key, and label k is that key's k-th most common option.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Hashes, Ints, Scores
from whodid.core.stored import Stored, checked_strings
from whodid.inference.roles import softmax
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.corpus import Corpus, interned, one_to_one
from whodid.learn.features.featurizer import Dropout, Features, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.murmur import joined
from whodid.learn.features.program import hash_text
from whodid.learn.sparse import Gradient
from whodid.learn.weights import Weights, gradient_of, hash_size
from whodid.runtime.threads import Workers

MOST_OPTIONS = 128  # A key keeps only this many options. Rarer ones are never chosen.
_HASH_SIZE = 3000


class Questions(NamedTuple):
    """A batch of choices to make, each about the tokens `p` and `a` of a corpus."""

    corpus: Corpus
    p: Ints
    a: Ints
    keys: Sequence[str]


@dataclass(frozen=True)
class MaxentClassifier:
    """Chooses, for each question, one of the options that its key had in training."""

    featurizer: Featurizer  # with one kind of factor
    options: dict[str, tuple[str, ...]]
    weights: Weights

    def _keyed(self, keys: Sequence[str]) -> tuple[Hashes, Ints]:
        """Return each key's hash and its number of options."""
        distinct, which = interned(keys)
        counts = np.array([len(self.options.get(key, "?")) for key in distinct], np.int64)
        return np.array(list(map(hash_text, distinct)), np.uint32)[which], counts[which]

    def _features(
        self, questions: Questions, salts: Hashes, dropout: Dropout | None = None
    ) -> Features:
        (factor,) = self.featurizer.templates
        pairs = one_to_one(questions.p, questions.a)
        features = self.featurizer.features(factor, questions.corpus, pairs, dropout)
        salt = np.concatenate([salts] * 3).repeat(np.diff(features.bounds))
        return features._replace(hashes=joined(features.hashes, salt))

    def scores(self, questions: Questions) -> Scores:
        """Return the scores [question, option], with -inf after the key's last option."""
        salts, counts = self._keyed(questions.keys)
        return _scores(self.weights, self._features(questions, salts), counts)

    def choose(self, questions: Questions) -> list[str | None]:
        """Return the best option for each question, or None if its key was never seen."""
        best = self.scores(questions).argmax(1).tolist()
        return [
            self.options[key][k] if key in self.options else None
            for key, k in zip(questions.keys, best, strict=True)
        ]

    def store(self) -> Stored:
        return {
            "features": self.featurizer.store(),
            "options": list(self.options.items()),
            "weights": self.weights.store(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon, factor: str) -> Self:
        options = {key: checked_strings(labels) for key, labels in stored["options"]}
        checked_strings(options)
        if not all(0 < len(labels) <= MOST_OPTIONS for labels in options.values()):
            raise ValueError("a choice has no options, or too many")
        featurizer = Featurizer.restore(stored["features"], lexicon, [factor])
        return cls(featurizer, options, Weights.restore(stored["weights"]))


def _scores(weights: Weights, features: Features, counts: Ints) -> Scores:
    scores = weights.score(features, int(counts.max(initial=1)))
    if counts.min(initial=MOST_OPTIONS) < scores.shape[1]:
        scores[np.arange(scores.shape[1]) >= counts[:, None]] = -np.inf
    return scores


def train_maxent(
    featurizer: Featurizer,
    questions: Questions,
    answers: Sequence[str],
    settings: AdaGrad,
    workers: Workers,
) -> MaxentClassifier:
    """Train a classifier on questions with their right answers."""
    ranked: dict[str, list[str]] = {}
    for (key, answer), _ in Counter(zip(questions.keys, answers, strict=True)).most_common():
        ranked.setdefault(key, []).append(answer)
    options = {key: tuple(labels[:MOST_OPTIONS]) for key, labels in ranked.items()}
    classifier = MaxentClassifier(featurizer, options, Weights.zeros(0))
    label_of = {(key, option): k for key in options for k, option in enumerate(options[key])}
    gold = np.array([label_of.get(pair, -1) for pair in zip(questions.keys, answers, strict=True)])
    salts, counts = classifier._keyed(questions.keys)
    open_questions = np.flatnonzero((counts > 1) & (gold >= 0))
    widest = counts.max(initial=1)

    def extract(examples: Ints, dropout: Dropout) -> Features:
        rows = open_questions[examples]
        batch = questions._replace(p=questions.p[rows], a=questions.a[rows])
        return classifier._features(batch, salts[rows], dropout)

    def gradients(weights: Weights, examples: Ints, features: Features) -> list[Gradient]:
        rows = open_questions[examples]
        scores = _scores(weights, features, counts[rows])
        # A sum's rounding depends on its length, so the rows are padded to a fixed width.
        padded = np.full((len(rows), widest), -np.inf, np.float32)
        padded[:, : scores.shape[1]] = scores
        score_gradients = softmax(padded)[0]
        score_gradients[np.arange(len(rows)), gold[rows]] -= 1
        return [gradient_of(features, score_gradients)]

    (factor,) = featurizer.templates
    wanted = hash_size(len(open_questions), _HASH_SIZE)
    costs = np.ones(len(open_questions), np.int64)
    problem = Problem(factor, costs, gradients, wanted, extract=extract)
    return replace(classifier, weights=fit(problem, settings, workers)[0])
