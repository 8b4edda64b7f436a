"""Labelling a Dask bag."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

from whodid.core.errors import missing_extra
from whodid.core.sentence import Sentence
from whodid.models.english import english
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.runtime.paths import FilePath
from whodid.runtime.pickled_work import PickledWork


def label_bag(
    bag: Any,
    model: Model | FilePath | None = None,
    *,
    predicates: str | None = None,
    verbs_only: bool = False,
    spans: str = "auto",
    any_language: bool = False,
) -> Any:
    """Label a Dask bag of texts, lists of words or `Sentence`s, and return a lazy bag.

    A text's sentences get the `document` `PARTITION:POSITION`. The model is by default the bundled
    one, and each worker loads it once. The other arguments are those of `Model.label`.
    """
    try:
        from dask.delayed import delayed
    except ImportError:
        raise missing_extra("dask", "labelling a bag") from None
    labeller = english() if model is None else _loaded(model)
    options: dict[str, Any] = {
        "predicates": predicates,
        "verbs_only": verbs_only,
        "spans": spans,
        "any_language": any_language,
    }
    labeller.label((), **options)  # refuses bad settings now, and not on a worker
    pickled = (
        None if model is None else PickledWork.of(labeller)
    )  # every worker has the bundled model
    shared = pickled and delayed(pickled, name=f"model-{pickled.key}", traverse=False)
    parts = enumerate(bag.to_delayed())
    return import_module("dask.bag").from_delayed(
        [delayed(_labelled)(part, at, shared, options) for at, part in parts]
    )


def _loaded(model: Model | FilePath) -> Model:
    return model if isinstance(model, Model) else load(model)


def _labelled(
    items: Iterable[Any], partition: int, pickled: PickledWork | None, options: dict[str, Any]
) -> list[Sentence]:
    model: Model = english() if pickled is None else pickled.unpacked()
    items = list(items)
    texts = {str(at) for at, item in enumerate(items) if isinstance(item, str)}
    return [
        replace(sentence, document=f"{partition}:{sentence.document}")
        if sentence.document in texts
        else sentence
        for sentence in model.label(items, threads=1, **options)
    ]
