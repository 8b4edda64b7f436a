"""The interfaces of the stages that make up a model of any family."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Protocol, Self

from whodid.core.arrays import Floats, Ints, Scores
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.evidence import Evidence
from whodid.roles.rolesets import Rolesets

KINDS: dict[str, type["Stage"]] = {}  # This holds the stages that have been imported so far.


class Annotator(Protocol):
    """Adds layers to sentences.

    A layer is a key of `WORD_LAYERS`, or `predicates`, `senses`, `roles` or `spans`.
    """

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return annotated copies of the sentences, in order. This is thread-safe."""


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
        """Return a stage that finds only verbs, if this one finds predicates, and else this one."""
        return self

    @property
    def is_trainable(self) -> bool:
        """Whether training can continue from this stage."""
        return False

    @property
    def frame_files(self) -> Rolesets | None:
        """The frame files from which this stage names senses and describes roles, if any."""
        return None

    def with_frame_files(self, rolesets: Rolesets) -> Self:
        """Return a copy with other frame files. Only a stage with `frame_files` supports this."""
        raise NotImplementedError

    def store(self) -> Stored:
        raise NotImplementedError

    @classmethod
    def is_downloaded(cls, stored: Stored) -> bool:
        """Tell whether every file that the stored stage needs is on this machine."""
        return True

    @classmethod
    def download(cls, stored: Stored) -> None:
        """Fetch the files that the stage needs, as `restore` never does.

        The caller holds the lock.
        """

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        """Rebuild a stage from the result of `store`, refusing any data that would fail later.

        All of a model's stages share one `lexicon`.
        """
        raise NotImplementedError


class RoleMarginals(NamedTuple):
    """The role probabilities for one predicate, before they are decoded into arguments."""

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
        """Return, for each sentence, the role marginals of each of its predicates."""
        raise NotImplementedError

    def arcs(self, sentence: Sentence) -> Scores | None:
        """Return the arc marginals of a latent tree, if any, in the rows of `inference.trees`."""
        return None

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """Return each sentence's word vectors [word, width]. Only an encoder has them."""
        raise NotImplementedError

    def evidence(self, sentence: Sentence, frame: int) -> Evidence:
        """Return the evidence for one frame's roles. `sentence` is this stage's input."""
        raise WhodidError(
            "this model has no features to explain a decision by, as a neural encoder has none",
            "Give a model that was trained without `encoder`",
        )
