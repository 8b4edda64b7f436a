"""Training the stages of a model that labels the phrases of constituent trees."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from whodid.core.annotator import Annotator
from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.families.constituents.crf import check_width
from whodid.families.constituents.features import PhraseFeatures
from whodid.families.constituents.linear import check_scheme
from whodid.families.constituents.method import Method
from whodid.families.constituents.senses import sense_featurizer, train_phrase_senses
from whodid.families.constituents.templates import HISTORY, Template, kept_templates
from whodid.families.constituents.training import FOLDS, role_inventory, train_labeller
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.verbs import Verbs
from whodid.learn.features.voice import Voice
from whodid.metrics import score
from whodid.models.inputs import require_layers
from whodid.models.model import Model
from whodid.roles.head_rules import HeadRules, head_rules, language_of
from whodid.roles.partial_labels import is_one_sided, two_sided_only
from whodid.roles.predicates import train_predicates
from whodid.roles.rolesets import Rolesets
from whodid.runtime.paths import FilePath
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class PhraseRecipe:
    method: Method
    layers: frozenset[str]  # those of lemma, pos and morph that are given at labelling time
    templates: tuple[Template, ...]
    head_rules: FilePath | None
    voice: Voice
    clusters: Mapping[str, str]
    rolesets: Rolesets | None


def check_labels(sentences: Sequence[Sentence], method: Method) -> None:
    """Refuse more roles than the classifier takes, before any stage is trained."""
    width = len(role_inventory(sentences)) + 1
    check_scheme(method.scheme, width)
    if method.learner == "crf":
        check_width(width)


def train_constituents(
    sentences: list[Sentence],
    dev: list[Sentence] | None,
    recipe: PhraseRecipe,
    threads: int | None,
) -> tuple[list[Annotator], Lexicon]:
    every = [*sentences, *(dev or ())]
    require_layers(every, frozenset({"phrases", "pos"}), "--syntax constituents needs")
    if "pos" not in recipe.layers:
        raise WhodidError("the tags are part of a constituent tree", "List pos in --use")
    rules = head_rules(recipe.head_rules or language_of(sentences))
    named = {"entities"} if _reads_entities(sentences, recipe.method) else set()
    require_layers(dev or (), recipe.layers | named, "the model is being trained to read")
    lexicon, seed = Lexicon.of(sentences, recipe.clusters), recipe.method.optimizer.seed
    layers = recipe.layers | ({"clusters"} if recipe.clusters else set())
    with Workers(threads) as workers:
        stages: list[Annotator] = [train_predicates(sentences, lexicon, layers, seed, workers)]
        senses, sentences = with_predicted_senses(sentences, lexicon, layers, rules, seed, workers)
        sentences = _fair(sentences)
        features = phrase_features(sentences, lexicon, rules, recipe)
        stages += [*senses, train_labeller(sentences, features, recipe.method, workers)]
    if dev:
        f1 = score(dev, Model(stages, lexicon).label(dev, threads=threads)).arguments.f1
        logger.info("Nothing is tuned. Argument F1 on --dev is %.2f.", f1)
    return stages, lexicon


def _fair(sentences: list[Sentence]) -> list[Sentence]:
    """A partial frame that rules nothing out would teach that every phrase has a role."""
    frames = [(frame, len(s.words)) for s in sentences for frame in s.frames or ()]
    one_sided = [is_one_sided(frame, length) for frame, length in frames if frame.arguments]
    if all(one_sided):
        raise WhodidError(
            "every frame is partial, so nothing shows which phrases have no role",
            "Complete some frames, or train with another --syntax",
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
) -> tuple[list[Annotator], list[Sentence]]:
    """The sense model, if any; and the sentences with lemmas and senses as labelling will guess."""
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
    sentences: Sequence[Sentence], lexicon: Lexicon, rules: HeadRules, recipe: PhraseRecipe
) -> PhraseFeatures:
    """A template is dropped if it reads what was switched off, or what the data do not have."""
    without = recipe.method.without
    if "entities" not in without and len({s.entities is None for s in sentences}) > 1:
        logger.warning("Only some sentences have named entities, so they are not used.")
    present = {
        "entity": _reads_entities(sentences, recipe.method),
        "function": any(phrase.functions for s in sentences for phrase in s.phrases or ()),
        "keyword_cluster": bool(lexicon.clusters),
        "argument_set": recipe.rolesets is not None,
    }
    present |= dict.fromkeys(HISTORY, recipe.method.learner != "crf")  # it has its transitions
    lacking = [name for name, is_there in present.items() if not is_there]
    return PhraseFeatures(
        kept_templates(recipe.templates, without, lacking),
        rules,
        Verbs.of(sentences, recipe.rolesets or (), recipe.voice),
        lexicon,
        prune="pruning" not in without,
        support="support" not in without,
    )
