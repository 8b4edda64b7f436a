"""Find verbal and nominal predicates by classifying each word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from whodid.core.arrays import Bools, Doubles, Ints, bounds
from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.core.tags import is_verb
from whodid.inference.roles import softmax
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.corpus import Corpus
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import built_in
from whodid.learn.maxent import MaxentClassifier, Questions, train_maxent
from whodid.roles.partial_labels import PredicatePropensity
from whodid.roles.stages import Stage
from whodid.runtime.threads import Workers

_SETTINGS = AdaGrad(batch_size=1024, rate=0.15, epsilon=0.1, l2=0.3, dropout=0.2)
_WORDS_TO_SEE = 400_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 20
_EVEN = 0.5
# Which predicates went unmarked is noise, so a strong penalty keeps it from being memorized.
_L2_FOR_MARKS = 30.0
_FEWEST_WORDS = 200  # Fewer words cannot outweigh that penalty, and would all stay at even odds.


def _is_sign(word: str) -> bool:
    """Tell whether a word is punctuation or a symbol, including Penn Treebank's -LRB- and so on."""
    return not any(map(str.isalnum, word)) or bool(re.fullmatch("-[LR][RSC]B-", word))


def _every_word(corpus: Corpus) -> Questions:
    words = corpus.words(np.arange(len(corpus.lengths)))
    return Questions(corpus, words, words, [""] * len(words))


def _only(questions: Questions, words: Ints) -> Questions:
    return Questions(questions.corpus, questions.p[words], questions.a[words], [""] * len(words))


def _says_yes(
    classifier: MaxentClassifier, questions: Questions, threshold: float = _EVEN
) -> Bools:
    is_yes = np.array(classifier.options[""]) == "yes"
    p_yes: Doubles = softmax(classifier.scores(questions).astype(np.float64))[0] @ is_yes
    # A tie goes to the more frequent answer.
    return p_yes >= threshold if is_yes[0] else p_yes > threshold


@dataclass(frozen=True)
class PredicateFinder(Stage):
    """Marks the predicates of each sentence whose `frames` is None. Others are left unchanged."""

    predicates: MaxentClassifier
    verbs: MaxentClassifier | None  # which predicates are verbs, if training had tags to tell
    verbs_only: bool = False
    threshold: float = _EVEN
    signs: frozenset[str] | None = None  # the signs that may be predicates; None for any

    kind = "predicates"
    provides = frozenset({"predicates"})

    @property
    def requires(self) -> frozenset[str]:
        return self.predicates.featurizer.requires

    def only_verbs(self) -> Self:
        if self.verbs is None:
            raise WhodidError(
                "this model cannot tell verbs, since no tag in its training data marked one",
                "Leave out `verbs_only`, or train on a file whose verb tags begin with V",
            )
        return replace(self, verbs_only=True)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        unmarked = [sentence for sentence in sentences if sentence.frames is None]
        if not unmarked:
            return list(sentences)
        questions = _every_word(self.predicates.featurizer.encode(unmarked))
        found = _says_yes(self.predicates, questions, self.threshold)
        if self.signs is not None:
            words = [word for sentence in unmarked for word in sentence.words]
            for k in np.flatnonzero(found).tolist():
                found[k] = words[k] in self.signs or not _is_sign(words[k])
        if self.verbs_only and self.verbs is not None:
            found &= _says_yes(self.verbs, questions)
        frames = (
            tuple(Frame(Predicate(index)) for index in np.flatnonzero(marks).tolist())
            for marks in np.split(found, bounds(questions.corpus.lengths)[1:-1])
        )
        return [replace(s, frames=next(frames)) if s.frames is None else s for s in sentences]

    def store(self) -> Stored:
        stored = {"predicates": self.predicates.store(), "verbs": self.verbs and self.verbs.store()}
        signs = None if self.signs is None else sorted(self.signs)
        return stored | {"threshold": self.threshold, "signs": signs}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        predicates = MaxentClassifier.restore(stored["predicates"], lexicon, "predicates")
        verbs = stored["verbs"] and MaxentClassifier.restore(stored["verbs"], lexicon, "predicates")
        if verbs and verbs.featurizer.templates != predicates.featurizer.templates:
            raise ValueError("its predicates and verbs read different templates")
        if any(classifier and "" not in classifier.options for classifier in (predicates, verbs)):
            raise ValueError("its predicate finder has no answers")
        signs = None if stored.get("signs") is None else frozenset(checked_strings(stored["signs"]))
        return cls(predicates, verbs, threshold=float(stored.get("threshold", _EVEN)), signs=signs)


def train_predicates(
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    layers: frozenset[str],
    seed: int,
    workers: Workers,
) -> PredicateFinder:
    """Train a predicate finder.

    If `layers` excludes tags, they are never used as input, and only teach which predicates are
    verbs.
    """
    templates = built_in("predicates", layers, ["predicates"])["predicates"]
    featurizer = Featurizer({"predicates": templates}, lexicon, layers)
    questions = _every_word(featurizer.encode(sentences))
    answers, tagged, verbs = ["no"] * len(questions.p), [], []
    propensity = PredicatePropensity.of(sentences)
    known = np.repeat(list(map(propensity.teaches_unmarked, sentences)), questions.corpus.lengths)
    for sentence, first in zip(sentences, bounds(questions.corpus.lengths).tolist(), strict=False):
        for frame in sentence.frames or ():
            answers[first + frame.predicate.index] = "yes"
            known[first + frame.predicate.index] = True
            if sentence.tags:
                tagged.append(first + frame.predicate.index)
                verbs.append("yes" if is_verb(sentence.tags[frame.predicate.index]) else "no")
    answers = list(compress(answers, known))
    epochs = min(max(_WORDS_TO_SEE // len(answers), _FEWEST_EPOCHS), _MOST_EPOCHS)
    settings = replace(_SETTINGS, epochs=epochs, seed=seed)
    is_noisy = propensity.learns_marks and len(answers) >= _FEWEST_WORDS
    finding = replace(settings, l2=_L2_FOR_MARKS) if is_noisy else settings
    taught = _only(questions, np.flatnonzero(known))
    classifier = train_maxent(featurizer, taught, answers, finding, workers)
    marked = {s.words[frame.predicate.index] for s in sentences for frame in s.frames or ()}
    signs = frozenset(filter(_is_sign, marked))
    finder = PredicateFinder(classifier, None, threshold=propensity.threshold, signs=signs)
    if "yes" not in verbs:
        return finder
    questions = _only(questions, np.array(tagged))
    return replace(finder, verbs=train_maxent(featurizer, questions, verbs, settings, workers))
