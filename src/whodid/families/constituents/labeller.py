"""The constituent labeller, which finds candidates, classifies them, and searches for a frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whodid.core.arrays import Floats, Ints
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.core.spelling import PARTICLE
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.classifier import Classifier
from whodid.families.constituents.evidence import Decisions, phrase_evidence
from whodid.families.constituents.features import Column, PhraseFeatures, history
from whodid.families.constituents.method import INFERENCES
from whodid.families.constituents.reranker import Reranker
from whodid.families.constituents.storing import restore_classifier, store_classifier
from whodid.families.constituents.templates import HISTORY
from whodid.inference.beam import beam_search
from whodid.inference.constraints import CONSTRAINTS, Constraints, Scored
from whodid.inference.ilp import solve
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.evidence import Evidence
from whodid.roles.stages import RoleMarginals, RoleStage


@dataclass(frozen=True)
class PhraseLabeller(RoleStage):
    """The stage that gives roles and spans to the phrases of a constituent tree."""

    features: PhraseFeatures
    roles: tuple[str, ...]
    classifier: Classifier
    inference: str
    constraints: tuple[str, ...]
    reranker: Reranker | None = None

    kind = "phrases"
    provides = frozenset({"roles", "spans"})

    @property
    def requires(self) -> frozenset[str]:
        entities = {"entities"} if "entity" in self.features.reads else set()
        return frozenset({"predicates", "phrases", "pos", *entities})

    @property
    def role_names(self) -> tuple[str, ...]:
        return self.roles

    @cached_property
    def rules(self) -> Constraints:
        return Constraints.of(self.roles, self.constraints)

    def scored(self, candidates: Candidates) -> tuple[Candidates, Floats, dict[str, Column]]:
        """Return the candidates, their log probabilities, and any columns of earlier roles.

        If features read earlier roles, a first pass without those features supplies the roles.
        """
        found = self.classifier.log_probabilities(candidates)
        if self.features.reads.isdisjoint(HISTORY):
            return candidates, found, {}
        first = beam_search(Scored(found, candidates.spans, candidates.frame_bounds), self.rules)
        earlier = history(candidates, first.labels[0], self.roles)
        candidates = self.features.with_history(candidates, earlier, slice(None))
        return candidates, self.classifier.log_probabilities(candidates), earlier

    def labels(self, candidates: Candidates, log_probability: Floats) -> Ints:
        scored = Scored(log_probability, candidates.spans, candidates.frame_bounds)
        if self.inference == "none":
            return np.asarray(log_probability.argmax(1))
        if self.reranker is not None:
            return self.reranker.choose(candidates, log_probability, self.rules)
        if self.inference == "ilp":
            return solve(scored, self.rules)
        return np.asarray(beam_search(scored, self.rules).labels[0])

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        candidates, found, _ = self.scored(self.features.candidates(sentences))
        return self.with_frames(sentences, candidates, found, self.labels(candidates, found))

    def with_frames(
        self, sentences: Sequence[Sentence], candidates: Candidates, found: Floats, labels: Ints
    ) -> list[Sentence]:
        rows = np.flatnonzero(labels)
        pieces: list[list[Argument]] = [[] for _ in candidates.trees]
        for frame, node, label, p in zip(
            candidates.frames[rows].tolist(),
            candidates.nodes[rows].tolist(),
            labels[rows].tolist(),
            np.exp(found[rows, labels[rows]]).tolist(),
            strict=True,
        ):
            tree, role = candidates.trees[frame], self.roles[label - 1]
            head, span = tree.heads[node], tree.spans[node]
            pieces[frame].append(Argument(role, head=head, span=span, probability=round(p, 4)))
        rest = iter(pieces)
        return [
            replace(sentence, frames=tuple(_framed(f, next(rest)) for f in sentence.frames or ()))
            for sentence in sentences
        ]

    def marginals(self, sentences: Sequence[Sentence]) -> list[list[RoleMarginals]]:
        candidates, log_probability, _ = self.scored(self.features.candidates(sentences))
        cuts = candidates.frame_bounds[1:-1]
        nodes, rows = iter(np.split(candidates.nodes, cuts)), iter(np.split(log_probability, cuts))
        heads = ([tree.heads[node] for node in next(nodes)] for tree in candidates.trees)
        frames = (
            RoleMarginals(word, np.array(next(heads), np.int64), np.exp(next(rows)))
            for word in candidates.predicates.tolist()
        )
        return [[next(frames) for _ in sentence.frames or ()] for sentence in sentences]

    def evidence(self, sentence: Sentence, frame: int) -> Evidence:
        return phrase_evidence(self.decisions(sentence, frame), sentence)

    def decisions(self, sentence: Sentence, frame: int) -> Decisions:
        """Return the scores and choices that gave one of the sentence's frames its labels."""
        _, columns = self.features.described([sentence])
        candidates, found, earlier = self.scored(self.features.candidates([sentence]))
        labels, rows = self.labels(candidates, found), candidates.rows_of(np.array([frame]))
        of_frame = {name: Column(c.values, c.rows[rows]) for name, c in (columns | earlier).items()}
        chosen = candidates.take_frames(np.array([frame]))
        return Decisions(
            roles=self.roles,
            templates=self.features.templates,
            classifier=self.classifier,
            rules=self.rules,
            is_reranked=self.reranker is not None,
            candidates=chosen,
            log_probability=found[rows],
            labels=labels[rows],
            columns=of_frame,
        )

    def store(self) -> Stored:
        return {
            "features": self.features.store(),
            "roles": self.roles,
            "classifier": store_classifier(self.classifier),
            "inference": self.inference,
            "constraints": self.constraints,
            "reranker": self.reranker and self.reranker.store(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        labeller = cls(
            PhraseFeatures.restore(stored["features"], lexicon),
            tuple(map(str, stored["roles"])),
            restore_classifier(stored["classifier"]),
            stored["inference"],
            tuple(stored["constraints"]),
        )
        if stored["reranker"]:
            known = labeller.roles, labeller.features.templates
            labeller = replace(labeller, reranker=Reranker.restore(stored["reranker"], *known))
        if not set(labeller.constraints) <= set(CONSTRAINTS):
            raise ValueError("it has an unknown constraint")
        if labeller.classifier.width != len(labeller.roles) + 1:
            raise ValueError("its classifier does not fit its roles")
        templates = len(labeller.features.templates)
        last = getattr(labeller.classifier, "labeller", labeller.classifier)
        if getattr(last, "templates", templates) != templates:
            raise ValueError("its support vectors do not fit its templates")
        if labeller.inference not in INFERENCES:
            raise ValueError(f"it has the unknown inference {labeller.inference!r}")
        return labeller


def _framed(frame: Frame, pieces: list[Argument]) -> Frame:
    particles = (w for a in pieces if a.role == PARTICLE and a.span for w in range(*a.span))
    return Frame(
        replace(frame.predicate, particles=tuple(particles)),
        tuple(argument for argument in pieces if argument.role != PARTICLE),
    )
