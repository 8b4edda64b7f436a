"""Any model's marginal probabilities of roles, before they are decoded into arguments."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whodid.core.annotator import Annotator
from whodid.core.arrays import Ints, Scores
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence

if TYPE_CHECKING:
    from whodid.constituents.labeller import PhraseLabeller
    from whodid.neural.labeller import EncoderLabeller
    from whodid.roles.model import RoleModel


class Belief(NamedTuple):
    """What a model makes of one predicate."""

    predicate: int
    words: Ints  # of each candidate argument: its head
    probability: Scores  # [candidate, label]; label 0 is "no role"


class Beliefs(NamedTuple):
    """A model up to its role marginals."""

    roles: tuple[str, ...]
    earlier: Sequence[Annotator]
    last: Callable[[Sequence[Sentence]], list[list[Belief]]]

    @classmethod
    def of(cls, stages: Sequence[Annotator]) -> "Beliefs":
        """Stages are told apart by name, since importing the template ones loads Numba."""
        for place, stage in enumerate(stages):
            if reader := _READERS.get(type(stage).__name__):
                roles = getattr(stage, "decoder", stage).roles  # type: ignore[union-attr]
                return cls(roles, stages[:place], partial(reader, stage))
        raise WhodidError("this model gives no roles", "Give one that 'whodid train' wrote")

    def about(self, sentences: list[Sentence]) -> list[list[Belief]]:
        """For each sentence, one a predicate. Those are found where `frames` is None."""
        for stage in self.earlier:
            sentences = stage.annotate(sentences)
        return self.last(sentences)


def _of_templates(model: "RoleModel", sentences: Sequence[Sentence]) -> list[list[Belief]]:
    from whodid.roles.scorer import Examples

    examples = Examples.of(model.scorer.featurizer, sentences)
    found: list[list[Belief]] = [[] for _ in sentences]
    for batch in examples.batches():
        layout = examples.layout_of(batch)
        role = model.scorer.marginals(model.weights, examples, batch).role
        by_frame = np.split(role, layout.frame_bounds[1:-1])
        for own, word, rows in zip(
            batch[layout.sentence], layout.predicate, by_frame, strict=False
        ):
            found[own].append(Belief(int(word), np.arange(len(rows)), rows))
    return found


def _of_encoder(labeller: "EncoderLabeller", sentences: Sequence[Sentence]) -> list[list[Belief]]:
    network = labeller.network
    found: list[list[Belief]] = [[] for _ in sentences]
    for own, sentence in zip(found, sentences, strict=True):
        for window in network.splitter.windows(sentence.words):
            words = np.array(window.words)
            encoded = network.encode(sentence.words[window.words.start : window.words.stop])
            marked = words[encoded.predicate > labeller.predicate_threshold].tolist()
            if sentence.frames is not None:
                marked = [frame.predicate.index for frame in sentence.frames]
            if wanted := [word for word in marked if word in window.core]:
                role = network.score(encoded, [word - window.words.start for word in wanted]).role
                own += [Belief(word, words, rows) for word, rows in zip(wanted, role, strict=True)]
    return found


def _of_phrases(labeller: "PhraseLabeller", sentences: Sequence[Sentence]) -> list[list[Belief]]:
    candidates, log_probability, _ = labeller.scored(labeller.features.candidates(sentences))
    edges = candidates.frame_bounds[1:-1]
    frames = (
        Belief(word, np.array([tree.heads[node] for node in nodes], np.int64), np.exp(rows))
        for word, tree, nodes, rows in zip(
            candidates.predicates.tolist(),
            candidates.trees,
            np.split(candidates.nodes, edges),
            np.split(log_probability, edges),
            strict=False,
        )
    )
    return [[next(frames) for _ in sentence.frames or ()] for sentence in sentences]


_READERS: dict[str, Callable[..., list[list[Belief]]]] = {
    "RoleModel": _of_templates,
    "EncoderLabeller": _of_encoder,
    "PhraseLabeller": _of_phrases,
}
