"""Choose predicate senses from the dependencies that head rules find in a constituent tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import read_templates
from whodid.roles.feature_sets import load_set
from whodid.roles.folds import jackknife
from whodid.roles.head_rules import HeadRules, with_dependencies
from whodid.roles.senses import SenseModel, train_senses
from whodid.roles.stages import Annotator, Stage
from whodid.runtime.threads import Workers

_DEPENDENCIES = frozenset({"tree", "label"})
_TEMPLATES = Path(__file__).with_name("senses.txt")


def _converted(sentences: Sequence[Sentence], rules: HeadRules) -> list[Sentence]:
    return [
        replace(
            with_dependencies(replace(sentence, frames=None), rules),
            frames=tuple(Frame(frame.predicate) for frame in sentence.frames or ()),
        )
        for sentence in sentences
    ]


def _with_predicates(sentences: Sequence[Sentence], found: Sequence[Sentence]) -> list[Sentence]:
    named = (frame.predicate for sentence in found for frame in sentence.frames or ())
    return [
        replace(s, frames=tuple(replace(frame, predicate=next(named)) for frame in s.frames or ()))
        for s in sentences
    ]


@dataclass(frozen=True)
class PhraseSenses(Stage):
    """Gives senses, using dependencies that it derives from the phrases.

    It does not output them, so a file's dependencies pass through unchanged.
    """

    model: SenseModel
    rules: HeadRules

    kind = "phrase-senses"
    provides = frozenset({"senses"})

    @property
    def requires(self) -> frozenset[str]:
        return self.model.requires - _DEPENDENCIES | {"phrases", "pos"}

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return _with_predicates(sentences, self.model.annotate(_converted(sentences, self.rules)))

    def store(self) -> Stored:
        return {**self.model.store(), "heads": self.rules.text}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        return cls(SenseModel.restore(stored, lexicon), HeadRules(stored["heads"]))


def sense_featurizer(lexicon: Lexicon, layers: frozenset[str]) -> Featurizer:
    """Return a featurizer with the default sense templates and those for phrases."""
    layers |= {"predicates", *_DEPENDENCIES}
    of_phrases = read_templates(_TEMPLATES, layers, ["sense"])["sense"]
    templates = tuple(dict.fromkeys(load_set("default", layers)[0]["sense"] + of_phrases))
    return Featurizer({"sense": templates}, lexicon, layers)


def train_phrase_senses(
    sentences: Sequence[Sentence],
    featurizer: Featurizer,
    rules: HeadRules,
    folds: int,
    seed: int,
    workers: Workers,
) -> tuple[PhraseSenses, list[Sentence]]:
    """Train the stage.

    Returns it, and the sentences with lemmas and senses as labelling would guess them.
    """
    converted = _converted(sentences, rules)
    model = train_senses(converted, featurizer, seed, workers)

    def train(part: Sequence[Sentence]) -> Annotator:
        has_senses = any(frame.predicate.sense for s in part for frame in s.frames or ())
        return train_senses(part, featurizer, seed, workers) if has_senses else model

    guessed = jackknife(train, converted, folds)
    return PhraseSenses(model, rules), _with_predicates(sentences, guessed)
