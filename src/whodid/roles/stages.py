"""What a model is made of, whatever its family."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol, Self

from whodid.core.arrays import Floats, Ints, Scores
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.evidence import Evidence
from whodid.roles.rolesets import Rolesets

KINDS: dict[str, type["Stage"]] = {}  # of the stages that have been imported


class Annotator(Protocol):
    """Adds layers: the keys of `WORD_LAYERS`, and `predicates`, `senses`, `roles` and `spans`."""

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """New sentences, in order. Safe to call from several threads at once."""


class Stage(Annotator):
    """An annotator that a model can store."""

    kind: ClassVar[str]  # the name that it is stored under, which never changes

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @property
    def requires(self) -> frozenset[str]:
        return frozenset()

    @property
    def provides(self) -> frozenset[str]:
        raise NotImplementedError

    def only_verbs(self) -> Self:
        """The stage that finds predicates then finds verbs alone."""
        return self

    @property
    def is_trainable(self) -> bool:
        """Whether training can go on from it."""
        return False

    @property
    def frame_files(self) -> Rolesets | None:
        """The frame files that it names senses and describes roles by."""
        return None

    def with_frame_files(self, rolesets: Rolesets) -> Self:
        """For a stage that has `frame_files`: the same with these in their place."""
        raise NotImplementedError

    def store(self) -> Stored:
        raise NotImplementedError

    @classmethod
    def is_downloaded(cls, stored: Stored) -> bool:
        """Whether all that it needs beside its stored form is on this machine."""
        return True

    @classmethod
    def download(cls, stored: Stored) -> None:
        """Fetch what it needs, which `restore` never does. The caller holds the lock."""

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        """Undo `store`, refusing whatever would fail later. The model keeps one lexicon, if any."""
        raise NotImplementedError


class RoleMarginals(NamedTuple):
    """What a model makes of one predicate, before that is decoded into arguments."""

    predicate: int
    words: Ints  # of each candidate argument: its head
    probability: Scores  # [candidate, label]; label 0 is "no role"


class RoleStage(Stage):
    """The stage that gives roles."""

    @property
    def role_names(self) -> tuple[str, ...]:
        """The names of the labels from 1 on."""
        raise NotImplementedError

    def marginals(self, sentences: Sequence[Sentence]) -> list[list[RoleMarginals]]:
        """For each sentence, one a predicate."""
        raise NotImplementedError

    def arcs(self, sentence: Sentence) -> Scores | None:
        """The marginals of a latent tree, as `inference.trees` lays them out in rows."""
        return None

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """For each sentence, [word, width]. Only an encoder has them."""
        raise NotImplementedError

    def evidence(self, sentence: Sentence, frame: int) -> Evidence:
        """What lies behind one frame. `sentence` is as this stage gets it."""
        raise WhodidError(
            "this model has no features to explain a decision by, as a neural encoder has none",
            "Give a model that was trained without `encoder`",
        )
