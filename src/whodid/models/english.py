"""The English model that comes with whodid."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.models.inputs import Input
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.models.ready import NAMES, bundled, folder_of
from whodid.runtime.paths import FilePath

ModelOrName = Model | FilePath | None


@cache
def _ready_model(name: str) -> Model:
    """Load a ready model once, so that a loop over texts can name it each time."""
    return load(bundled(name))


def english() -> Model:
    return _ready_model("english")


def chosen_model(model: ModelOrName) -> Model:
    """Return a model itself, the one that a name or a folder holds, or by default `english`."""
    if isinstance(model, Model):
        return model
    if model is not None and not isinstance(model, str | os.PathLike):
        cause = f"`model` cannot be of type {type(model).__name__}"
        raise WhodidError(cause, "Give a model, a ready model's name or a model's folder")
    if model is None:
        return english()
    is_ready = model in NAMES and folder_of(model) == bundled(os.fspath(model))
    return _ready_model(os.fspath(model)) if is_ready else load(model)


def label(
    sentences: Input,
    *,
    model: ModelOrName = None,
    predicates: str | None = None,
    verbs_only: bool = False,
    spans: str = "auto",
    any_language: bool = False,
    abbreviations: Iterable[str] | None = None,
    threads: int | None = None,
) -> Iterator[Sentence]:
    """Label with a model, a ready model's name or a model's folder. The default is `english`.

    The other arguments are those of `Model.label`.
    """
    return chosen_model(model).label(
        sentences,
        predicates=predicates,
        verbs_only=verbs_only,
        spans=spans,
        any_language=any_language,
        abbreviations=abbreviations,
        threads=threads,
    )
