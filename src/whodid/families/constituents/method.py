"""The options of a constituent labeller, parsed from the names that the flags use."""

from dataclasses import dataclass, replace
from typing import Any, Self

from whodid.core.errors import WhodidError, one_of
from whodid.families.constituents.linear import LOSSES, OPTIMIZER, SCHEMES
from whodid.families.constituents.templates import CONJUNCTIONS, GROUPS
from whodid.inference.constraints import CONSTRAINTS
from whodid.learn.adagrad import AdaGrad
from whodid.roles.recipe import Names

KERNELS = ("subset-tree", "partial-tree")
KERNEL_PARTS = ("tree-kernel", "flat-kernel")
LEARNERS = (*LOSSES, "crf", *KERNELS)
STAGES = ("one-stage", "two-stage")
INFERENCES = ("none", "beam", "ilp", "rerank")
TECHNIQUES = ("pruning", *GROUPS, CONJUNCTIONS, *KERNEL_PARTS, *CONSTRAINTS)
_STEPS_AN_EPOCH, _SMALLEST_BATCH = 200, 32
_CANDIDATES_TO_SEE, _MOST_EPOCHS = 300_000, 12


def _names(given: Names | None) -> list[str]:
    return [name.strip() for name in (given.split(",") if isinstance(given, str) else given or ())]


def _at_most_one(names: list[str], choices: tuple[str, ...]) -> str | None:
    chosen = [name for name in choices if name in names]
    if len(chosen) > 1:
        raise WhodidError(f"`classifier` lists both {chosen[0]} and {chosen[1]}", "Leave one out")
    return chosen[0] if chosen else None


@dataclass(frozen=True, kw_only=True)
class Method:
    """The classifier, search and features that a constituent labeller is trained with."""

    learner: str = "rrm"
    scheme: str = "one-against-all"
    has_two_stages: bool = False
    inference: str = "beam"
    without: frozenset[str] = frozenset()
    optimizer: AdaGrad = OPTIMIZER
    epochs: int | None = None

    @classmethod
    def of(
        cls,
        classifier: Names | None = None,
        inference: str | None = None,
        without: Names | None = None,
    ) -> Self:
        known = (*LEARNERS, *SCHEMES, *STAGES)
        names = [one_of("classifier", name, known) for name in _names(classifier)]
        usual = "maxent" if "multinomial" in names else cls.learner
        learner = _at_most_one(names, LEARNERS) or usual
        scheme, stages = _at_most_one(names, SCHEMES), _at_most_one(names, STAGES)
        schemes = SCHEMES if learner == "maxent" else SCHEMES[1:] if learner in LOSSES else ()
        allowed = STAGES[1:] if learner in KERNELS else STAGES
        for name, choices in ((scheme, schemes), (stages, allowed)):
            if name is not None and name not in choices:
                raise WhodidError(f"`classifier` {learner} cannot be {name}", f"Leave {name} out")
        off = frozenset(one_of("without", name, TECHNIQUES) for name in _names(without))
        most_kernels_off = 1 if learner in KERNELS else 0
        if len(off.intersection(KERNEL_PARTS)) > most_kernels_off:
            has_none = f"names a kernel, and {learner} has none"
            cause = "leaves no kernel" if learner in KERNELS else has_none
            remedy = f"Switch off one of the two kernels of `classifier` {' or '.join(KERNELS)}"
            raise WhodidError(f"`without` {cause}", remedy)
        return cls(
            learner=learner,
            scheme=scheme or (schemes or SCHEMES)[0],
            has_two_stages=(stages or allowed[0]) == "two-stage",
            inference=one_of("inference", inference or "beam", INFERENCES),
            without=off,
        )

    def tuned(self, epochs: int | None = None, **optimizer: Any) -> Self:
        return replace(self, epochs=epochs, optimizer=replace(self.optimizer, **optimizer))

    def optimizer_for(self, candidates: int) -> AdaGrad:
        """Return the optimizer's settings for a corpus with this many candidates.

        A small corpus gets smaller mini-batches and more epochs, so that it takes enough steps.
        """
        usual = self.optimizer
        size = min(max(candidates // _STEPS_AN_EPOCH, _SMALLEST_BATCH), usual.batch_size)
        epochs = min(max(_CANDIDATES_TO_SEE // max(candidates, 1), usual.epochs), _MOST_EPOCHS)
        return replace(usual, batch_size=size, epochs=self.epochs or epochs)
