"""Find a predicate's particles, such as "off" in "turned the lamp off"."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import built_in
from whodid.learn.maxent import MaxentClassifier, Questions, train_maxent
from whodid.roles.stages import Stage
from whodid.runtime.threads import Workers

_SETTINGS = AdaGrad(epochs=10, batch_size=128, rate=0.15, epsilon=0.1, l2=0.1, dropout=0.2)


class _Candidate(NamedTuple):
    sentence: int
    frame: int
    predicate: int
    word: int
    key: str  # whether the sense names the word, as turn_off.01 does


def _candidates(sentences: Sequence[Sentence], known: Collection[str]) -> Iterator[_Candidate]:
    """Yield the nearest occurrence of each possible particle on each side of each predicate."""
    for s, sentence in enumerate(sentences):
        words = list(map(str.lower, sentence.words))
        usual = [k for k, word in enumerate(words) if word in known]
        for f, frame in enumerate(sentence.frames or ()):
            predicate = frame.predicate.index
            named = (frame.predicate.sense or "").lower().rpartition(".")[0].split("_")[1:]
            places = (
                [k for k, w in enumerate(words) if w in named or w in known] if named else usual
            )
            if not places:
                continue
            heads = {argument.head for argument in frame.arguments}
            before = {words[k]: k for k in places if k < predicate and k not in heads}
            after = {words[k]: k for k in reversed(places) if k > predicate and k not in heads}
            for text, word in (*before.items(), *after.items()):
                yield _Candidate(s, f, predicate, word, "named" if text in named else "")


def _questions(
    featurizer: Featurizer, sentences: Sequence[Sentence], candidates: Sequence[_Candidate]
) -> Questions:
    corpus = featurizer.encode(sentences)
    places = np.array([(c.sentence, c.predicate, c.word) for c in candidates], np.int64)
    first = corpus.roots[places[:, 0]] + 1
    keys = [candidate.key for candidate in candidates]
    return Questions(corpus, first + places[:, 1], first + places[:, 2], keys)


@dataclass(frozen=True)
class ParticleFinder(Stage):
    """Marks particles. It runs after the role model, and never takes an argument's head."""

    classifier: MaxentClassifier
    words: frozenset[str]  # the particles of the training data

    kind = "particles"
    provides = frozenset({"particles"})

    @property
    def requires(self) -> frozenset[str]:
        return self.classifier.featurizer.requires | {"roles"}

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        found = list(sentences)
        if not (candidates := list(_candidates(sentences, self.words))):
            return found
        questions = _questions(self.classifier.featurizer, sentences, candidates)
        for candidate, answer in zip(candidates, self.classifier.choose(questions), strict=True):
            if answer == "yes":
                frames = list(found[candidate.sentence].frames or ())
                frames[candidate.frame] = _with_particle(frames[candidate.frame], candidate.word)
                found[candidate.sentence] = replace(found[candidate.sentence], frames=tuple(frames))
        return found

    def store(self) -> Stored:
        return {"chooser": self.classifier.store(), "words": sorted(self.words)}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        classifier = MaxentClassifier.restore(stored["chooser"], lexicon, "particles")
        return cls(classifier, frozenset(checked_strings(stored["words"])))


def _with_particle(frame: Frame, word: int) -> Frame:
    particles = tuple(sorted((*frame.predicate.particles, word)))
    return replace(frame, predicate=replace(frame.predicate, particles=particles))


def train_particles(
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    layers: frozenset[str],
    seed: int,
    workers: Workers,
) -> ParticleFinder | None:
    """Train a particle finder, or return None if the sentences mark no particle.

    A partial frame that lists no particle gives negative examples only at its `no_role` words.
    """
    frames = [sentence.frames or () for sentence in sentences]
    words = frozenset(
        sentence.words[word].lower()
        for sentence, found in zip(sentences, frames, strict=True)
        for frame in found
        for word in frame.predicate.particles
    )
    candidates, answers = [], []
    for candidate in _candidates(sentences, words) if words else ():
        frame = frames[candidate.sentence][candidate.frame]
        is_particle = candidate.word in frame.predicate.particles
        if frame.predicate.particles or not frame.partial or candidate.word in frame.no_role:
            candidates.append(candidate)
            answers.append("yes" if is_particle else "no")
    if "yes" not in answers:
        return None
    templates = built_in("particles", layers, ["particles"])["particles"]
    featurizer = Featurizer({"particles": templates}, lexicon, layers)
    questions, settings = (
        _questions(featurizer, sentences, candidates),
        replace(_SETTINGS, seed=seed),
    )
    return ParticleFinder(train_maxent(featurizer, questions, answers, settings, workers), words)
