"""A template model's options, and the training of its stages in the order in which they run."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whodid.core.errors import WhodidError, one_of
from whodid.core.sentence import Sentence
from whodid.families.templates.boundaries import train_boundaries
from whodid.families.templates.model import RoleModel
from whodid.families.templates.particles import train_particles
from whodid.families.templates.selection import SELECTIONS, select_bigrams
from whodid.families.templates.syntax.dmv import DEFAULT, PLAIN, train_grammar
from whodid.families.templates.syntax.supervised import train_syntax
from whodid.families.templates.training import (
    OPTIMIZER,
    RoleTraining,
    refit_roles,
    train_roles,
    with_likeliest_heads,
)
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.subwords import Subwords
from whodid.learn.features.template_files import TemplateSet, properties_read, reads_verbs
from whodid.learn.features.verbs import Verbs
from whodid.learn.features.voice import Voice
from whodid.roles.feature_sets import FACTORS, best_set, load_set, named_set, note_lacking_layers
from whodid.roles.folds import held_out_slice
from whodid.roles.layers import annotate_all, require_layers
from whodid.roles.partial_labels import warn_of_partial_labels
from whodid.roles.predicates import train_predicates
from whodid.roles.recipe import FeatureRecipe, Run, Trained, check_range, conflict, given
from whodid.roles.senses import train_senses
from whodid.roles.stages import Stage
from whodid.roles.subtrees import spans_to_heads
from whodid.roles.training_data import TREE, TrainingData, input_layers
from whodid.runtime.dask_cluster import joined
from whodid.runtime.paths import FilePath
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)


_SUBWORDS = frozenset({"subwords"})
_SUBWORD_MISS_COST = 2.0  # with so little evidence, a model gives roles too seldom
_SUPPLIED = {
    "supervised": {"lemma", "pos", "morph", "tree", "label"},
    **dict.fromkeys(("dmv", "dmv+c"), TREE),
}


@dataclass(frozen=True, kw_only=True)
class TemplateRecipe(FeatureRecipe):
    """Trains a template model, with whichever syntax stages the `syntax` option needs."""

    family = "`syntax='{}'`"

    select: str | None = None
    prune: bool = False
    em: str | None = None
    unique_roles: bool | None = None
    miss_cost: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("miss_cost", self.miss_cost, 0, 10)
        one_of("select", self.select or "none", SELECTIONS)
        if self.em is not None and not self.syntax.startswith("dmv"):
            raise conflict("em", f"`syntax={self.syntax!r}`")
        one_of("em", self.em or "soft", ("viterbi", "soft", "plain"))

    @property
    def _has_real_trees(self) -> bool:
        return self.syntax in ("gold", "supervised")

    @property
    def _feature_set(self) -> FilePath:
        assert self.features is not None  # `train` has chosen one
        return self.features

    def prepared(self, sentences: list[Sentence]) -> list[Sentence]:
        sentences = super().prepared(sentences)
        return [spans_to_heads(s) if self._has_real_trees and s.heads else s for s in sentences]

    def train(self, data: TrainingData, run: Run) -> Trained:
        if self.syntax == "supervised" and data.predicted_columns:
            reason = "`syntax='supervised'` must find in the predicted columns"
            require_layers(data.sentences, TREE, reason)
            # The file's predicted trees stand in for those of our parser.
            return replace(self, syntax="gold").train(data, run)
        layers = self._layers(data)
        features = self.features or best_set(data.sentences, self._with_supplied(layers))
        templates, _ = load_set(features, self._with_supplied(layers) | _SUBWORDS)
        if "ending" in properties_read(templates):
            layers |= _SUBWORDS
        return replace(self, features=features)._train_stages(data, run, layers)

    def _train_stages(self, data: TrainingData, run: Run, layers: frozenset[str]) -> Trained:
        voice = None if self.voice is None else Voice.read(self.voice)
        self._check_templates(layers)
        warn_of_partial_labels(data.sentences)
        with joined(self.scheduler, self.workers), Workers(run.threads) as workers:
            lexicon = Lexicon.of(data.sentences, self.cluster_paths(data.sentences, run))
            if "subwords" in layers:
                words = (word for sentence in data.sentences for word in sentence.words)
                lexicon = replace(lexicon, subwords=Subwords.learn(words))
            stages, sentences = self._train_syntax(data.sentences, lexicon, layers, run, workers)
            dev = data.dev
            for stage in stages:
                dev = annotate_all(stage, dev, workers)
            layers = layers.union(*(stage.provides for stage in stages))
            stages.append(train_predicates(sentences, lexicon, layers, run.seed, workers))

            layers |= {"predicates"}
            if reads_verbs(load_set(self._feature_set, layers)[0]):
                seen = [s if "lemma" in layers else replace(s, lemmas=None) for s in sentences]
                verbs = Verbs.of(seen, data.rolesets or (), voice or Voice.read())
                lexicon = replace(lexicon, verbs=verbs)
            templates = self._templates(sentences, lexicon, layers)
            senses = Featurizer({"sense": templates.pop("sense")}, lexicon, layers)
            if any(frame.predicate.sense for s in sentences for frame in s.frames or ()):
                tuning = given(dropout=self.dropout)
                stages.append(train_senses(sentences, senses, run.seed, workers, **tuning))
            settings = self._role_training(run)
            featurizer = Featurizer(templates, lexicon, layers, self.prune)
            stages.append(roles := _train_roles(sentences, dev, featurizer, settings, workers))
            if particles := train_particles(sentences, lexicon, layers, run.seed, workers):
                stages.append(particles)
            has_spans = any(a.span for s in sentences for f in s.frames or () for a in f.arguments)
            if has_spans and not self._has_real_trees:
                headed = with_likeliest_heads(roles, sentences, workers)
                stages.append(train_boundaries(headed, lexicon, layers, run.seed, workers))
        return Trained(stages, lexicon)

    def _role_training(self, run: Run) -> RoleTraining:
        usual = RoleTraining(optimizer=replace(OPTIMIZER, **self.tuning(run)))
        if named_set(self._feature_set) == "subword":
            usual = replace(usual, miss_cost=_SUBWORD_MISS_COST)
        return replace(usual, **given(miss_cost=self.miss_cost, unique_roles=self.unique_roles))

    def _layers(self, data: TrainingData) -> frozenset[str]:
        """Return the layers given at labelling time, and the resources that templates may read."""
        layers = input_layers(self.use, self.syntax, data.sentences)
        require_layers(data.dev, layers, "the model is being trained to read")
        has_entities = all(s.entities is not None for s in (*data.sentences, *data.dev))
        others = {
            "entities": self.use is None and has_entities,
            "frames": data.rolesets is not None,
            "clusters": self.clusters is not None or self.raw_text is not None,
        }
        return layers | {name for name, is_there in others.items() if is_there}

    def _with_supplied(self, layers: frozenset[str]) -> frozenset[str]:
        """Add the layers that the stages before the role model will supply."""
        return layers.union(_SUPPLIED.get(self.syntax, ()), {"predicates"})

    def _check_templates(self, layers: frozenset[str]) -> None:
        """Fail on a bad template file now, not after the stages before the role model."""
        layers = self._with_supplied(layers)
        templates, _ = load_set(self._feature_set, layers)
        note_lacking_layers(self._feature_set, layers)
        if self.prune and "tree" not in layers:
            raise WhodidError(
                f"`prune` needs a tree, and `syntax={self.syntax!r}` supplies none",
                "Give `syntax` as gold, supervised, dmv or dmv+c",
            )
        if self.voice is not None and "voice" not in properties_read(templates):
            raise WhodidError(
                "`voice` was given, but no template reads the voice",
                "Give `features='tutorial'` or a template with voice(p), and a file with tags",
            )

    def _train_syntax(
        self,
        sentences: list[Sentence],
        lexicon: Lexicon,
        layers: frozenset[str],
        run: Run,
        workers: Workers,
    ) -> tuple[list[Stage], list[Sentence]]:
        """Train the stages before the role model.

        Returns them, and the sentences as the role model will see them.
        """
        if self.syntax == "supervised":
            return train_syntax(sentences, lexicon, layers, run.seed, workers)
        if not self.syntax.startswith("dmv"):
            return [], sentences
        grammar = train_grammar(
            sentences,
            clusters=lexicon.clusters,
            use_tags="pos" in layers,
            constrained=self.syntax == "dmv+c",
            soft=None if self.em is None else self.em == "soft",
            settings=PLAIN if self.em == "plain" else DEFAULT,
            seed=run.seed,
            threads=workers.count,
        )
        # Parsed freely, as at labelling time: constrained trees would give the roles away.
        return [grammar], annotate_all(grammar, sentences, workers)

    def _templates(
        self, sentences: Sequence[Sentence], lexicon: Lexicon, layers: frozenset[str]
    ) -> TemplateSet:
        found, usual_selection = load_set(self._feature_set, layers)
        factors = (*FACTORS, "sense") if self.syntax == "joint" else ("role", "sense")
        selection, wanted = self.select or usual_selection, {f: found[f] for f in factors}
        templates = select_bigrams(wanted, selection, sentences, lexicon, layers)
        logger.info("Templates: %s.", ", ".join(f"{len(templates[f])} {f}" for f in factors))
        return templates


RECIPE = TemplateRecipe


def _train_roles(
    sentences: list[Sentence],
    dev: list[Sentence],
    featurizer: Featurizer,
    settings: RoleTraining,
    workers: Workers,
) -> RoleModel:
    rest, held_out = (sentences, dev) if dev else held_out_slice(sentences)
    if not held_out:
        logger.info("There are too few frames to hold some out, so nothing is tuned.")
    model, epochs = train_roles(rest, held_out, featurizer, settings, workers)
    if dev or not held_out:
        return model
    logger.info("Training again with the %d held-out sentences put back.", len(held_out))
    settings = replace(settings, optimizer=replace(settings.optimizer, epochs=epochs))
    return refit_roles(model, sentences, settings, workers)
