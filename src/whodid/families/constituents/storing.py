"""Store a classifier of candidates under the name of its kind, and restore it."""

from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.stored import Stored
from whodid.families.constituents.classifier import Classifier
from whodid.families.constituents.crf import Crf
from whodid.families.constituents.kernel_svm import KernelSvm
from whodid.families.constituents.linear import Linear
from whodid.families.constituents.two_stages import TwoStages

# The kinds that a stored model can hold. Their names never change.
_TWO_STAGES = "two-stage"
_CLASSES: dict[str, Any] = {"linear": Linear, "crf": Crf, "kernel-svm": KernelSvm}
_KINDS = {kind: name for name, kind in _CLASSES.items()}


def store_classifier(classifier: Any) -> Stored:
    if isinstance(classifier, TwoStages):
        stages = {name: store_classifier(stage) for name, stage in vars(classifier).items()}
        return {"kind": _TWO_STAGES, **stages}
    return {"kind": _KINDS[type(classifier)], **classifier.store()}


def restore_classifier(stored: Stored) -> Classifier:
    if (kind := stored["kind"]) == _TWO_STAGES:
        identifier = restore_classifier(stored["identifier"])
        if identifier.width != 2:
            raise ValueError("its identifier does not answer yes or no")
        return TwoStages(identifier, restore_classifier(stored["labeller"]))
    if kind not in _CLASSES:
        cause = f"the model has a classifier of the unknown kind {kind!r}"
        raise WhodidError(cause, "Upgrade whodid")
    found: Classifier = _CLASSES[kind].restore(stored)
    return found
