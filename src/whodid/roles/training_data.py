"""What a training is given: its sentences, the layers that it may read, and its clusters."""

import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from whodid import formats
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.columns.reader import is_read_from_predicted_columns
from whodid.formats.unchecked import checked_only
from whodid.learn.clusters import cluster, read_paths
from whodid.models.inputs import require_layers, require_words
from whodid.roles.joint_labels import SharedRoles, with_joint_labels
from whodid.roles.subtrees import spans_to_heads
from whodid.runtime.checkpoints import remembered
from whodid.runtime.paths import FilePath, display_name

logger = logging.getLogger(__name__)

Sentences = FilePath | Iterable[FilePath | Sentence]
TREE = frozenset({"tree"})
_INPUT_LAYERS = ("lemma", "pos", "morph")


def labelled_sentences(source: Sentences, predicted_columns: bool, purpose: str) -> list[Sentence]:
    """The annotated sentences. An unannotated one is no evidence that it has no predicates."""
    every: list[Sentence] = []
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        if isinstance(item, str | os.PathLike):
            every += formats.read(item, predicted_columns=predicted_columns)
        elif not isinstance(item, Sentence):
            raise WhodidError(
                f"cannot {purpose} a {type(item).__name__}", "Give paths or Sentences"
            )
        elif predicted_columns and is_read_from_predicted_columns(item) is False:
            raise WhodidError(
                "predicted columns were asked for, but this sentence was read from the gold ones",
                "Pass predicted_columns=True to read too",
                item.place,
            )
        else:
            every.append(item)
    every = [sentence for sentence in checked_only(every) if sentence.words]
    place = Place(display_name(source)) if isinstance(source, str | os.PathLike) else None
    if every and every[0].place:
        place = Place(", ".join(dict.fromkeys(s.place.file for s in every if s.place)))
    labelled = [sentence for sentence in every if sentence.frames is not None]
    frames = [frame for sentence in labelled for frame in sentence.frames or ()]
    if not any(frame.arguments for frame in frames):
        lacking = "no predicate has an argument" if frames else "no sentence has a predicate"
        raise WhodidError(
            f"{lacking}, so there is nothing to {purpose}",
            "Give a file with predicates and their roles (docs/formats.md shows each format)",
            place,
        )
    require_words(labelled)
    if len(labelled) < len(every):
        logger.warning("Left out %d sentences that are not annotated.", len(every) - len(labelled))
    return labelled


def one_label_each(sentences: list[Sentence], syntax: str) -> tuple[list[Sentence], SharedRoles]:
    """The sentences with one label on each word or phrase, and the stage that parts joint ones."""
    if syntax in ("gold", "supervised"):
        sentences = [spans_to_heads(s) if s.heads else s for s in sentences]
    return with_joint_labels(sentences, by_span=syntax == "constituents")


def named_layers(use: str | Iterable[str]) -> frozenset[str]:
    names = [name.strip() for name in (use.split(",") if isinstance(use, str) else use)]
    if names == ["none"]:
        return frozenset()
    for name in names:
        if name not in _INPUT_LAYERS:
            raise WhodidError(
                f"--use cannot list {name!r}", "Give a comma list out of lemma,pos,morph, or none"
            )
    return frozenset(names)


def input_layers(
    use: str | Iterable[str] | None, syntax: str, sentences: Sequence[Sentence]
) -> frozenset[str]:
    """What the model will read when it labels."""
    everywhere = frozenset.intersection(*(sentence.layers for sentence in sentences))
    # A parser can learn from a partial treebank.
    if syntax == "gold" or (syntax == "supervised" and not any(s.heads for s in sentences)):
        require_layers(sentences, TREE, f"--syntax {syntax} needs")
    if use is None:
        layers = everywhere & set(_INPUT_LAYERS)
        for layer in _INPUT_LAYERS:
            if layer not in layers and any(layer in sentence.layers for sentence in sentences):
                logger.warning("Only some sentences have the layer '%s', so it is not used.", layer)
    else:
        layers = named_layers(use)
        require_layers(sentences, layers, "--use names")
    return layers | (everywhere & {"tree", "label"}) if syntax == "gold" else layers


def cluster_paths(
    clusters: FilePath | Mapping[str, str] | None,
    raw_text: FilePath | None,
    sentences: Sequence[Sentence],
    threads: int | None,
) -> Mapping[str, str]:
    if raw_text is not None:

        def as_json() -> list[NDArray[np.str_]]:
            found = cluster(raw_text, (sentence.words for sentence in sentences), threads=threads)
            return [np.array(json.dumps({line.word: line.path for line in found}))]

        return dict(json.loads(str(*remembered(as_json, "clusters"))))
    return read_paths(clusters) if isinstance(clusters, str | os.PathLike) else clusters or {}
