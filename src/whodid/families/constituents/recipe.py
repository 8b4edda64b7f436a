"""The options and the training of a model that labels the phrases of constituent trees."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.families.constituents.crf import check_width
from whodid.families.constituents.features import PhraseFeatures
from whodid.families.constituents.linear import check_scheme
from whodid.families.constituents.method import Method
from whodid.families.constituents.senses import sense_featurizer, train_phrase_senses
from whodid.families.constituents.templates import HISTORY, Template, kept_templates, read_templates
from whodid.families.constituents.training import FOLDS, role_inventory, train_labeller
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.verbs import Verbs
from whodid.learn.features.voice import Voice
from whodid.metrics import score
from whodid.roles.head_rules import HeadRules, head_rules, language_of
from whodid.roles.layers import annotate_all, require_layers
from whodid.roles.partial_labels import is_one_sided, two_sided_only
from whodid.roles.predicates import train_predicates
from whodid.roles.recipe import FeatureRecipe, Names, Run, Trained
from whodid.roles.stages import Stage
from whodid.roles.training_data import TrainingData, input_layers
from whodid.runtime.dask_cluster import joined
from whodid.runtime.paths import FilePath
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ConstituentRecipe(FeatureRecipe):
    """Trains a model for `syntax="constituents"`."""

    family, labels_spans = "`syntax='constituents'`", True
    files = (*FeatureRecipe.files, "head_rules")

    syntax: str = "constituents"
    classifier: Names | None = None
    inference: str | None = None
    without: Names | None = None
    head_rules: FilePath | None = None

    def check(self, data: TrainingData) -> None:
        method = Method.of(self.classifier, self.inference, self.without)
        width = len(role_inventory(data.sentences)) + 1
        check_scheme(method.scheme, width)
        if method.learner == "crf":
            check_width(width)

    def train(self, data: TrainingData, run: Run) -> Trained:
        method = Method.of(self.classifier, self.inference, self.without).tuned(**self.tuning(run))
        layers, sentences = self._layers(data, method), data.sentences
        rules = head_rules(self.head_rules or language_of(sentences))
        templates, voice = read_templates(self.features), Voice.read(self.voice)
        with joined(self.scheduler, self.workers), Workers(run.threads) as workers:
            lexicon = Lexicon.of(sentences, self.cluster_paths(sentences, run))
            layers |= {"clusters"} if lexicon.clusters else set()
            finder = train_predicates(sentences, lexicon, layers, run.seed, workers)
            senses, sentences = with_predicted_senses(
                sentences, lexicon, layers, rules, run.seed, workers
            )
            data = data._replace(sentences=_two_sided(sentences))
            features = phrase_features(data, lexicon, rules, method, templates, voice)
            stages = [finder, *senses, train_labeller(data.sentences, features, method, workers)]
            if data.dev:
                _report(stages, data.dev, workers)
        return Trained(stages, lexicon)

    def _layers(self, data: TrainingData, method: Method) -> frozenset[str]:
        """Return which of lemma, pos and morph the model reads, or raise if the data lack any."""
        layers = input_layers(self.use, self.syntax, data.sentences)
        every = data.sentences + data.dev
        require_layers(every, frozenset({"phrases", "pos"}), f"{self.family} needs")
        if "pos" not in layers:
            raise WhodidError("the tags are part of a constituent tree", "List pos in `use`")
        named = {"entities"} if _reads_entities(data.sentences, method) else set()
        require_layers(data.dev, layers | named, "the model is being trained to read")
        return layers


RECIPE = ConstituentRecipe


def _report(stages: Sequence[Stage], dev: list[Sentence], workers: Workers) -> None:
    found = [
        replace(s, frames=tuple(Frame(Predicate(f.predicate.index)) for f in s.frames or ()))
        for s in dev
    ]
    for stage in stages:
        found = annotate_all(stage, found, workers)
    logger.info("Nothing is tuned. Argument F1 on `dev` is %.2f.", score(dev, found).arguments.f1)


def _two_sided(sentences: list[Sentence]) -> list[Sentence]:
    """Blank the partial frames that rule out few words, and raise if no others are left.

    Such frames would teach that every phrase has a role.
    """
    frames = [(frame, len(s.words)) for s in sentences for frame in s.frames or ()]
    one_sided = [is_one_sided(frame, length) for frame, length in frames if frame.arguments]
    if all(one_sided):
        raise WhodidError(
            "every frame is partial, so nothing shows which phrases have no role",
            "Complete some frames, or train with another `syntax`",
            sentences[0].place,
        )
    if any(one_sided):
        logger.warning("Left out %d partial frames that rule out few words.", sum(one_sided))
    return two_sided_only(sentences)


def with_predicted_senses(
    sentences: list[Sentence],
    lexicon: Lexicon,
    layers: frozenset[str],
    rules: HeadRules,
    seed: int,
    workers: Workers,
) -> tuple[list[Stage], list[Sentence]]:
    """Train a sense model if there are senses.

    Returns it in a list, and the sentences with lemmas and senses as labelling would guess them.
    """
    if not any(frame.predicate.sense for s in sentences for frame in s.frames or ()):
        return [], [replace(s, frames=tuple(map(_unnamed, s.frames or ()))) for s in sentences]
    featurizer = sense_featurizer(lexicon, layers)
    stage, sentences = train_phrase_senses(sentences, featurizer, rules, FOLDS, seed, workers)
    return [stage], sentences


def _unnamed(frame: Frame) -> Frame:
    predicate = Predicate(frame.predicate.index, particles=frame.predicate.particles)
    return replace(frame, predicate=predicate)


def _reads_entities(sentences: Sequence[Sentence], method: Method) -> bool:
    return "entities" not in method.without and all(s.entities is not None for s in sentences)


def phrase_features(
    data: TrainingData,
    lexicon: Lexicon,
    rules: HeadRules,
    method: Method,
    templates: tuple[Template, ...],
    voice: Voice,
) -> PhraseFeatures:
    """Build the features, without the templates that read anything switched off or missing."""
    sentences, without = data.sentences, method.without
    if "entities" not in without and len({s.entities is None for s in sentences}) > 1:
        logger.warning("Only some sentences have named entities, so they are not used.")
    present = {
        "entity": _reads_entities(sentences, method),
        "function": any(phrase.functions for s in sentences for phrase in s.phrases or ()),
        "keyword_cluster": bool(lexicon.clusters),
        "argument_set": data.rolesets is not None,
    }
    present |= dict.fromkeys(HISTORY, method.learner != "crf")  # A CRF has its transitions instead.
    lacking = [name for name, is_there in present.items() if not is_there]
    return PhraseFeatures(
        kept_templates(templates, without, lacking),
        rules,
        Verbs.of(sentences, data.rolesets or (), voice),
        lexicon,
        prune="pruning" not in without,
        support="support" not in without,
    )
