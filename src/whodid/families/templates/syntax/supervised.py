"""Train every stage between the words and a labelled tree, from one annotated corpus."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from whodid.core.errors import Place, WhodidError
from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.families.templates.syntax.classifiers import MorphologyTagger, RelationLabeller
from whodid.families.templates.syntax.lemmatizer import train_lemmatizer
from whodid.families.templates.syntax.parser import train_parser
from whodid.families.templates.syntax.stage import Training, having
from whodid.families.templates.syntax.tagger import train_tagger
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.folds import jackknife
from whodid.roles.stages import Annotator, Stage
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

_TRAINERS: dict[str, Callable[[Sequence[Sentence], Training], Stage]] = {
    "pos": train_tagger,
    "morph": MorphologyTagger.train,
    "lemma": train_lemmatizer,
    "tree": train_parser,
    "label": RelationLabeller.train,
}
# Within a group each stage learns from the gold layers before it, which keeps a word's features
# and lemma true to its tag. The second group learns from the first's jackknifed predictions.
WORD_GROUP, TREE_GROUP = ("pos", "morph", "lemma"), ("tree", "label")
_FOLDS = 4
_EFFORT_IN_FOLDS = 0.6


@dataclass(frozen=True)
class Series(Annotator):
    """An annotator that runs several stages one after another."""

    stages: list[Stage]

    @property
    def provides(self) -> frozenset[str]:
        return frozenset[str]().union(*(stage.provides for stage in self.stages))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        for stage in self.stages:
            sentences = stage.annotate(sentences)
        return list(sentences)


def train_layers(
    sentences: Sequence[Sentence], layers: Sequence[str], training: Training
) -> Series:
    """Train a stage for each layer. Each reads the earlier ones and what `training` allows."""
    stages = []
    for layer in layers:
        start = time.perf_counter()
        stages.append(stage := _TRAINERS[layer](sentences, training))
        level = logging.INFO if training.effort == 1 else logging.DEBUG
        logger.log(level, "Learnt the layer '%s' in %.0f s.", layer, time.perf_counter() - start)
        # A sentence that lacks this layer may still teach a later one.
        filled = iter(stage.annotate([s for s in sentences if layer not in s.layers]))
        sentences = [s if layer in s.layers else next(filled) for s in sentences]
        training = training.reading(layer)
    return Series(stages)


def jackknife_layers(
    sentences: Sequence[Sentence], layers: Sequence[str], training: Training
) -> list[Sentence]:
    """Replace these layers of each sentence by the predictions of a model that never saw it."""
    start, brief = time.perf_counter(), replace(training, effort=_EFFORT_IN_FOLDS)
    predicted = jackknife(lambda others: train_layers(others, layers, brief), sentences, _FOLDS)
    seconds = time.perf_counter() - start
    logger.info("Jackknifed %s over %d folds in %.0f s.", ", ".join(layers), _FOLDS, seconds)
    return predicted


def _predicted(
    sentences: Sequence[Sentence], layers: Sequence[str], series: Series, training: Training
) -> list[Sentence]:
    """Return the sentences with predicted layers, jackknifed where `series` trained on them.

    A sentence with none of the layers was not trained on, so `series` annotates it directly.
    """
    taught = [sentence for sentence in sentences if sentence.layers & series.provides]
    others = [sentence for sentence in sentences if not sentence.layers & series.provides]
    folded, plain = iter(jackknife_layers(taught, layers, training)), iter(series.annotate(others))
    return [next(folded if s.layers & series.provides else plain) for s in sentences]


def _check_layers(sentences: Sequence[Sentence], given: frozenset[str]) -> None:
    if not having(sentences, "tree"):
        place = sentences[0].place if sentences else None
        raise WhodidError(
            "`syntax='supervised'` needs the layer 'tree', and no training sentence has heads",
            "Train on a file with trees, or choose `syntax='joint'`",
            place and Place(place.file),
        )
    for sentence in sentences:
        if missing := sorted(given.intersection(WORD_GROUP) - sentence.layers):
            raise WhodidError(
                f"this sentence lacks the layer '{missing[0]}'",
                "Add it, or leave it out of `use`",
                sentence.place,
            )


def train_syntax(
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    given: frozenset[str],
    seed: int,
    workers: Workers,
) -> tuple[list[Stage], list[Sentence]]:
    """Train the syntax stages.

    Returns them in running order, and the sentences with jackknifed predictions for their layers.

    `given` is the layers that will be input, and "clusters" if the lexicon has any. Every other
    layer that some sentence has gets a stage.
    """
    _check_layers(sentences, given)
    check_lengths(sentences)
    training = Training(lexicon=lexicon, layers=given, seed=seed, workers=workers)
    stages: list[Stage] = []
    for group in WORD_GROUP, TREE_GROUP:
        if layers := [layer for layer in group if layer not in given and having(sentences, layer)]:
            series = train_layers(sentences, layers, training)
            stages += series.stages
            sentences = _predicted(sentences, layers, series, training)
            training = training.reading(*layers)
    return stages, list(sentences)
