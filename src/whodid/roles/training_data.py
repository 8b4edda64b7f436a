"""The input to training: the sentences, and the layers that the model may read."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from whodid import formats
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import ALL_LAYERS, Sentence
from whodid.formats.columns.reader import is_read_from_predicted_columns
from whodid.formats.unchecked import checked_only
from whodid.roles.layers import require_layers, require_words
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import Stage
from whodid.runtime.paths import FilePath, display_name

logger = logging.getLogger(__name__)

Sentences = FilePath | Iterable[FilePath | Sentence]
TREE = frozenset({"tree"})
_INPUT_LAYERS = ("lemma", "pos", "morph")


class TrainingData(NamedTuple):
    """Annotated and validated sentences, with at most one label on each word or phrase."""

    sentences: list[Sentence]
    dev: list[Sentence]  # empty unless the user gave some
    rolesets: Rolesets | None = None
    start: Sequence[Stage] = ()  # the stages of a model to continue training from
    predicted_columns: bool = False
    # This is true if that model is for the same language, so that it should keep all that it knows.
    adapts: bool = False

    def digest(self) -> str:
        digest = hashlib.sha256(repr((len(self.dev), self.predicted_columns)).encode())
        for s in chain(self.sentences, self.dev):
            layers = [getattr(s, name) for name in ALL_LAYERS.values()]
            digest.update(ascii((s.words, layers, s.frames, s.partial, s.document)).encode())
        return digest.hexdigest()


def labelled_sentences(source: Sentences, predicted_columns: bool, purpose: str) -> list[Sentence]:
    """Read and return the annotated sentences.

    An unannotated one is left out, because it is no evidence that it has no predicates.
    """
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


def named_layers(use: str | Iterable[str]) -> frozenset[str]:
    """Parse the `use` option into a set of layers."""
    names = [name.strip() for name in (use.split(",") if isinstance(use, str) else use)]
    if names == ["none"]:
        return frozenset()
    for name in names:
        if name not in _INPUT_LAYERS:
            raise WhodidError(
                f"`use` cannot list {name!r}", "Give a comma list out of lemma,pos,morph, or none"
            )
    return frozenset(names)


def input_layers(
    use: str | Iterable[str] | None, syntax: str, sentences: Sequence[Sentence]
) -> frozenset[str]:
    """Return the layers that the model will read when it labels."""
    everywhere = frozenset.intersection(*(sentence.layers for sentence in sentences))
    # A parser can learn from a partial treebank.
    if syntax == "gold" or (syntax == "supervised" and not any(s.heads for s in sentences)):
        require_layers(sentences, TREE, f"`syntax={syntax!r}` needs")
    if use is None:
        layers = everywhere & set(_INPUT_LAYERS)
        for layer in _INPUT_LAYERS:
            if layer not in layers and any(layer in sentence.layers for sentence in sentences):
                logger.warning("Only some sentences have the layer '%s', so it is not used.", layer)
    else:
        layers = named_layers(use)
        require_layers(sentences, layers, "`use` names")
    return layers | (everywhere & {"tree", "label"}) if syntax == "gold" else layers
