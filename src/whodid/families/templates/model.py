"""The stage that labels roles with a trained template model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whodid.core.arrays import Scores
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored, checked_numbers
from whodid.families.templates.evidence import role_evidence
from whodid.families.templates.scorer import Examples, TemplateScorer
from whodid.inference.trees import best_trees
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.weights import Weights
from whodid.roles.decoder import RoleDecoder
from whodid.roles.evidence import Evidence
from whodid.roles.feature_sets import FACTORS
from whodid.roles.stages import RoleMarginals, RoleStage


@dataclass(frozen=True)
class RoleModel(RoleStage):
    """Finds argument heads with their probabilities, and the minimum-risk latent tree if any."""

    scorer: TemplateScorer
    weights: Weights
    decoder: RoleDecoder

    kind = "roles"

    @property
    def requires(self) -> frozenset[str]:
        return self.scorer.featurizer.requires | {"predicates"}

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({"roles", "tree"} if self.scorer.has_latent_tree else {"roles"})

    @property
    def role_names(self) -> tuple[str, ...]:
        return self.decoder.roles

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        examples, labelled = Examples.of(self.scorer.featurizer, sentences), []
        for batch in examples.batches():
            group = [sentences[index] for index in batch]
            role, tree = self.scorer.marginals(self.weights, examples, batch)
            frames = self.decoder.frames(group, role)
            trees = [s.heads for s in group] if tree is None else best_trees(tree.arc, tree.lengths)
            labelled += [
                replace(sentence, frames=found, heads=heads)
                for sentence, found, heads in zip(group, frames, trees, strict=True)
            ]
        return labelled

    def marginals(self, sentences: Sequence[Sentence]) -> list[list[RoleMarginals]]:
        examples = Examples.of(self.scorer.featurizer, sentences)
        found: list[list[RoleMarginals]] = [[] for _ in sentences]
        for batch in examples.batches():
            layout = examples.layout_of(batch)
            role = self.scorer.marginals(self.weights, examples, batch).role
            by_frame = np.split(role, layout.frame_bounds[1:-1])
            for sentence, word, rows in zip(
                batch[layout.sentence], layout.predicate, by_frame, strict=False
            ):
                found[sentence].append(RoleMarginals(int(word), np.arange(len(rows)), rows))
        return found

    def arcs(self, sentence: Sentence) -> Scores | None:
        examples = Examples.of(self.scorer.featurizer, [sentence])
        tree = self.scorer.marginals(self.weights, examples, np.zeros(1, np.int64)).tree
        return None if tree is None else tree.arc.reshape(-1, len(sentence.words))

    def evidence(self, sentence: Sentence, frame: int) -> Evidence:
        return role_evidence(self.scorer, self.weights, self.decoder, sentence, frame)

    def store(self) -> Stored:
        return {
            "features": self.scorer.featurizer.store(),
            "prior": self.scorer.prior.tolist(),
            "weights": self.weights.store(),
            "decoder": self.decoder.store(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        decoder = RoleDecoder.restore(stored["decoder"])
        labels = len(decoder.roles) + 1
        prior = np.array(checked_numbers(stored["prior"]), np.float32).reshape(labels)
        featurizer = Featurizer.restore(stored["features"], lexicon, FACTORS, FACTORS[:1])
        return cls(TemplateScorer(featurizer, prior), Weights.restore(stored["weights"]), decoder)
