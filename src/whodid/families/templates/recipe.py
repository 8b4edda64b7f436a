"""Training the stages of a template model, in the order in which they run."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from whodid.core.annotator import Annotator
from whodid.core.errors import WhodidError, one_of
from whodid.core.sentence import Sentence
from whodid.families.templates.boundaries import train_edges
from whodid.families.templates.model import RoleModel
from whodid.families.templates.particles import train_particles
from whodid.families.templates.scorer import FACTORS
from whodid.families.templates.syntax.dmv import DEFAULT, PLAIN, train_grammar
from whodid.families.templates.training import (
    RoleTraining,
    refit_roles,
    train_roles,
    with_likeliest_heads,
)
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import TemplateSet, properties_read
from whodid.learn.features.voice import Voice
from whodid.models.inputs import batches
from whodid.roles.feature_sets import SELECTIONS, load_set, select_bigrams, with_verbs
from whodid.roles.folds import held_out_slice
from whodid.roles.partial_labels import warn_of_gaps
from whodid.roles.predicates import train_predicates
from whodid.roles.rolesets import Rolesets
from whodid.roles.senses import train_senses
from whodid.runtime.paths import FilePath
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    syntax: str
    layers: frozenset[str]  # given at labelling time, and "clusters" if there are any
    features: FilePath
    select: str | None
    em: str | None
    roles: RoleTraining
    voice: Voice | None = None  # the user's
    prune: bool = False

    @property
    def seed(self) -> int:
        return self.roles.optimizer.seed

    def check(self) -> None:
        """Fail on a bad template file now, not after the stages before the role model."""
        one_of("select", self.select or "none", SELECTIONS)
        supplied = {"supervised": {"lemma", "pos", "morph", "tree", "label"}}.get(
            self.syntax, set()
        )
        induced = {"tree"} if self.syntax.startswith("dmv") else set()
        layers = self.layers | supplied | induced | {"predicates"}
        templates, _ = load_set(self.features, layers)
        if self.prune and "tree" not in layers:
            raise WhodidError(
                f"--prune needs a tree, and --syntax {self.syntax} supplies none",
                "Give --syntax gold, supervised, dmv or dmv+c",
            )
        if self.voice and "voice" not in properties_read(templates):
            raise WhodidError(
                "--voice was given, but no template reads the voice",
                "Give --features tutorial or a template with voice(p), and a file with tags",
            )


def train_templates(
    sentences: list[Sentence],
    dev: list[Sentence] | None,
    clusters: Mapping[str, str],
    rolesets: Rolesets | None,
    recipe: Recipe,
    threads: int | None,
) -> tuple[list[Annotator], Lexicon]:
    warn_of_gaps(sentences)
    lexicon, seed = Lexicon.of(sentences, clusters), recipe.seed
    has_real_trees = recipe.syntax in ("gold", "supervised")
    with Workers(threads) as workers:
        stages, sentences = _train_syntax(sentences, lexicon, recipe, workers)
        for stage in stages:
            dev = dev and annotate_all(stage, dev, workers)
        layers = recipe.layers.union(*(stage.provides for stage in stages))
        stages.append(train_predicates(sentences, lexicon, layers, seed, workers))

        layers |= {"predicates"}
        lexicon = with_verbs(lexicon, recipe.features, layers, sentences, rolesets, recipe.voice)
        templates = _templates(sentences, lexicon, layers, recipe)
        senses = Featurizer({"sense": templates.pop("sense")}, lexicon, layers)
        if any(frame.predicate.sense for s in sentences for frame in s.frames or ()):
            stages.append(train_senses(sentences, senses, seed, workers))
        roles = _train_roles(
            sentences, dev, Featurizer(templates, lexicon, layers, recipe.prune), recipe, workers
        )
        stages.append(roles)
        if particles := train_particles(sentences, lexicon, layers, seed, workers):
            stages.append(particles)
        has_spans = any(a.span for s in sentences for f in s.frames or () for a in f.arguments)
        if has_spans and not has_real_trees:
            headed = with_likeliest_heads(roles, sentences, workers)
            stages.append(train_edges(headed, lexicon, layers, seed, workers))
    return stages, lexicon


def _train_syntax(
    sentences: list[Sentence], lexicon: Lexicon, recipe: Recipe, workers: Workers
) -> tuple[list[Annotator], list[Sentence]]:
    """The stages before the role model, and the sentences as it will see them."""
    if recipe.syntax == "supervised":
        from whodid.families.templates.syntax.supervised import train_syntax

        return train_syntax(sentences, lexicon, recipe.layers, recipe.seed, workers)
    if not recipe.syntax.startswith("dmv"):
        return [], sentences
    grammar = train_grammar(
        sentences,
        clusters=lexicon.clusters,
        use_tags="pos" in recipe.layers,
        constrained=recipe.syntax == "dmv+c",
        soft=None if recipe.em is None else recipe.em == "soft",
        settings=PLAIN if recipe.em == "plain" else DEFAULT,
        seed=recipe.seed,
        threads=workers.count,
    )
    # Parsed freely, as at labelling time: constrained trees would give the roles away.
    return [grammar], annotate_all(grammar, sentences, workers)


def annotate_all(stage: Annotator, sentences: list[Sentence], workers: Workers) -> list[Sentence]:
    done = workers.map(stage.annotate, list(batches(sentences)))
    return [sentence for batch in done for sentence in batch]


def _templates(
    sentences: Sequence[Sentence], lexicon: Lexicon, layers: frozenset[str], recipe: Recipe
) -> TemplateSet:
    found, usual_selection = load_set(recipe.features, layers)
    factors = (*FACTORS, "sense") if recipe.syntax == "joint" else ("role", "sense")
    templates = {factor: found[factor] for factor in factors}
    templates = select_bigrams(
        templates, recipe.select or usual_selection, sentences, lexicon, layers
    )
    logger.info("Templates: %s.", ", ".join(f"{len(own)} {f}" for f, own in templates.items()))
    return templates


def _train_roles(
    sentences: list[Sentence],
    dev: list[Sentence] | None,
    featurizer: Featurizer,
    recipe: Recipe,
    workers: Workers,
) -> RoleModel:
    settings = recipe.roles
    rest, held_out = (sentences, dev) if dev else held_out_slice(sentences)
    if not held_out:
        logger.info("There are too few frames to hold some out, so nothing is tuned.")
    model, epochs = train_roles(rest, held_out, featurizer, settings, workers)
    if dev or not held_out:
        return model
    logger.info("Training again with the %d held-out sentences put back.", len(held_out))
    settings = replace(settings, optimizer=replace(settings.optimizer, epochs=epochs))
    return refit_roles(model, sentences, settings, workers)
