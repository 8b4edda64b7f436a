"""Semantic role labeling: who did what to whom.

The names in `__all__` are the public API. So are those of `whodid.inference`; all else may change.
"""

import json
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence, renderers
from whodid.runtime.garbage import collection_paused
from whodid.runtime.guard import objections

if TYPE_CHECKING:
    from whodid.formats import read, write
    from whodid.integrations import show, to_allennlp, to_records
    from whodid.integrations.allennlp import Predictor
    from whodid.integrations.bags import label_bag
    from whodid.learn.clusters import cluster, write_paths
    from whodid.metrics import Scores, score
    from whodid.models.english import label
    from whodid.models.explanation import Explanation
    from whodid.models.loading import download, load
    from whodid.models.marginals import Marginals
    from whodid.models.model import Model
    from whodid.models.training import train
    from whodid.tasks.crosslingual.alignment import Alignment, align
    from whodid.tasks.crosslingual.projecting import project
    from whodid.tasks.events.api import events, events_frame, triples
    from whodid.tasks.questions.asking import ask
    from whodid.tasks.suggest import suggest

# Otherwise importing ONNX Runtime stores a device id and reports on its use. It is set here, so
# that it holds in every process that runs any of whodid, whichever module is imported first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = [
    "Alignment",
    "Argument",
    "Explanation",
    "Frame",
    "Marginals",
    "Model",
    "Predicate",
    "Predictor",
    "Scores",
    "Sentence",
    "WhodidError",
    "align",
    "ask",
    "cluster",
    "download",
    "events",
    "events_frame",
    "label",
    "label_bag",
    "load",
    "project",
    "read",
    "score",
    "show",
    "suggest",
    "to_allennlp",
    "to_records",
    "train",
    "triples",
    "write",
    "write_paths",
]

# Imported on first use, so that `whodid --help` starts at once.
_HOMES = {
    "learn.clusters": ("cluster", "write_paths"),
    "tasks.crosslingual.alignment": ("Alignment", "align"),
    "formats": ("read", "write"),
    "integrations": ("show", "to_allennlp", "to_records"),
    "integrations.allennlp": ("Predictor",),
    "tasks.events.api": ("events", "events_frame", "triples"),
    "integrations.bags": ("label_bag",),
    "metrics": ("Scores", "score"),
    "models.english": ("label",),
    "models.explanation": ("Explanation",),
    "models.marginals": ("Marginals",),
    "models.loading": ("download", "load"),
    "models.model": ("Model",),
    "tasks.crosslingual.projecting": ("project",),
    "tasks.questions.asking": ("ask",),
    "tasks.suggest": ("suggest",),
    "models.training": ("train",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            with collection_paused():
                return getattr(import_module(f"whodid.{module}"), name)
    raise AttributeError(f"module 'whodid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


# Three things that the lowest layers need from higher ones are handed down here, at the top.
def _as_dict(sentence: Sentence) -> Any:
    from whodid.formats.jsonl.writer import as_json, line_of

    return json.loads(as_json(line_of(sentence), sentence))


def _as_html(sentence: Sentence) -> str:
    from whodid.integrations import show

    return show(sentence)._repr_html_()


def _objection_to_replacing(path: str | os.PathLike[str]) -> WhodidError | None:
    from whodid.formats.protected import objection_to_replacing

    return objection_to_replacing(path)


renderers.update(dict=_as_dict, html=_as_html)
objections.append(_objection_to_replacing)
