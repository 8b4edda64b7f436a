"""The interface for training any model family, and the options that families share."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whodid.core.errors import WhodidError
from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.learn.clusters import cluster, read_paths
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.stages import Stage
from whodid.roles.training_data import TrainingData
from whodid.runtime.checkpoints import checkpointed
from whodid.runtime.paths import FilePath

Names = str | Iterable[str]


class Run(NamedTuple):
    """The settings of a training run that every family has."""

    seed: int = 0
    threads: int | None = None
    checkpoints: Path | None = None  # already known to be this run's


class Trained(NamedTuple):
    """The result of training, from which a model is made."""

    stages: list[Stage]  # in running order
    lexicon: Lexicon | None = None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Trains one model family. Its fields are the family's options, named as in `train`."""

    # This completes the message "... does not go with". `{}` stands for the syntax.
    family: ClassVar[str]
    files: ClassVar[tuple[str, ...]] = ()  # the options whose value may be a file
    labels_spans: ClassVar[bool] = False  # If this is false, the family labels head words.
    # If this is false, a last stage adds descriptions from the rolesets.
    describes_roles: ClassVar[bool] = False

    syntax: str = "joint"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """Make a recipe from the user's options, refusing those that belong to other families."""
        for name in sorted(options.keys() - {option.name for option in fields(cls)}):
            raise conflict(name, cls.family.format(options.get("syntax", cls.syntax)))
        return cls(**options)

    def prepared(self, sentences: list[Sentence]) -> list[Sentence]:
        """Return the sentences in the form that this family trains on, or raise if it cannot."""
        return sentences

    def check(self, data: TrainingData) -> None:
        """Raise an error if the data as a whole is unsuitable. This runs before any checkpoint."""

    def train(self, data: TrainingData, run: Run) -> Trained:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class FeatureRecipe(Recipe):
    """The options shared by the families that learn weights for hashed features."""

    files: ClassVar[tuple[str, ...]] = ("clusters", "raw_text", "features", "voice")

    use: Names | None = None
    clusters: FilePath | Mapping[str, str] | None = None
    raw_text: FilePath | None = None
    features: FilePath | None = None
    voice: FilePath | None = None
    epochs: int | None = None
    l2: float | None = None
    dropout: float | None = None
    scheduler: str | None = field(default=None, compare=False)  # these two change no result
    workers: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_range("epochs", self.epochs, 1, 10_000)
        check_range("l2", self.l2, 0, 10_000)
        check_range("dropout", self.dropout, 0, 0.9)
        if self.raw_text is not None and self.clusters is not None:
            raise conflict("clusters", "`raw_text`")

    def prepared(self, sentences: list[Sentence]) -> list[Sentence]:
        check_lengths(sentences)
        return sentences

    def tuning(self, run: Run) -> dict[str, Any]:
        """Return the AdaGrad settings that the user has set."""
        return given(epochs=self.epochs, l2=self.l2, dropout=self.dropout, seed=run.seed)

    def cluster_paths(self, sentences: Sequence[Sentence], run: Run) -> Mapping[str, str]:
        if (raw_text := self.raw_text) is None:
            is_path = isinstance(clusters := self.clusters, str | os.PathLike)
            return read_paths(clusters) if is_path else clusters or {}  # type: ignore[arg-type, return-value]

        def as_json() -> list[NDArray[np.str_]]:
            found = cluster(raw_text, (s.words for s in sentences), threads=run.threads)
            return [np.array(json.dumps({line.word: line.path for line in found}))]

        return dict(json.loads(str(*checkpointed(as_json, "clusters"))))


def given(**options: Any) -> dict[str, Any]:
    """Return the options that are not None."""
    return {name: value for name, value in options.items() if value is not None}


def conflict(option: str, setting: str) -> WhodidError:
    """Return the error for an option that cannot be used with another setting."""
    return WhodidError(f"`{option}` does not go with {setting}", "Leave one of them out")


def check_range(option: str, value: float | None, least: float, most: float) -> None:
    """Raise an error if an option is given and lies outside its range."""
    if value is not None and not least <= value <= most:
        raise WhodidError(f"`{option}` cannot be {value}", f"Give {least} to {most:,}")
