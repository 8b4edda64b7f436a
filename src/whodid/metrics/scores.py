"""The result of scoring."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from whodid.core.arrays import Ints
from whodid.core.errors import WhodidError
from whodid.metrics import bootstrap
from whodid.metrics.attachment import Attachment
from whodid.metrics.bootstrap import Comparison, Interval
from whodid.metrics.counts import Counts, f_measure
from whodid.metrics.report import as_text

# The measures that are kept sentence by sentence, for resampling.
RESAMPLED = ("arguments", "with_senses")
_F_SCORES = (
    *RESAMPLED,
    "unlabelled",
    "unlabelled_with_predicates",
    "predicates",
    "predicates_with_particles",
    "propositions",
)
_ACCURACIES = ("senses", "exact_sentences")
FRAME_MEASURES = _F_SCORES + _ACCURACIES


@dataclass(frozen=True, kw_only=True)
class Method:
    """How scores were computed. Only scores with the same method are comparable."""

    match: str
    rules: str
    charge_invented: bool
    verbs_only: bool
    # Systems that name their roles differently can still be compared on one gold.
    role_map: str | None = field(default=None, compare=False)  # its checksum
    respelled: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        predicates = "verbs" if self.verbs_only else "all"
        invented = "charged" if self.charge_invented else "ignored"
        return (
            f"match:{self.match}|rules:{self.rules}|predicates:{predicates}|invented:{invented}"
            + (f"|role-map:{self.role_map}" if self.role_map else "")
            + ("|roles:respelled" if self.respelled else "")
        )


@dataclass(frozen=True, kw_only=True)
class Scores:
    """All the scores of one system. Printing this object gives a report.

    Attributes:
        arguments: arguments with the right predicate, place and role.
        with_senses: those, and each predicate as one more item that needs its sense.
        unlabelled: arguments with the right predicate and place.
        unlabelled_with_predicates: those, and each predicate as one more item.
        predicates: predicates found. Invented ones always count here.
        predicates_with_particles: predicates found with all their words (`V` and `C-V`).
        propositions: frames that are wholly right.
        senses: right senses, out of the found predicates that have a gold sense.
        exact_sentences: sentences whose frames are all right.
        roles: `arguments`, role by role.
        mapped_roles: the entries of `role_map` that met a role.
        syntax: attachment scores, or `None` unless both sides have trees.
        copied_trees: whether `syntax` is `None` because `label` only copied the gold's trees.
        sentences: how many sentences had gold frames to score against.
        unannotated: how many had none, and so count only for their trees.
    """

    arguments: Counts
    with_senses: Counts
    unlabelled: Counts
    unlabelled_with_predicates: Counts
    predicates: Counts
    predicates_with_particles: Counts
    propositions: Counts
    senses: Counts
    exact_sentences: Counts
    roles: Mapping[str, Counts] = field(hash=False)
    mapped_roles: Mapping[str, str] = field(hash=False)
    syntax: Attachment | None
    syntax_without_punctuation: Attachment | None
    copied_trees: bool
    method: Method
    sentences: int
    unannotated: int
    _by_sentence: Ints = field(repr=False, compare=False)

    @property
    def invented(self) -> int:
        """How many of the system's predicates the gold lacks."""
        return self.predicates.system - self.predicates.correct

    def interval(
        self, measure: str = "arguments", *, samples: int = bootstrap.SAMPLES, seed: int = 0
    ) -> Interval:
        """Return a 95% bootstrap interval for the F1 of `arguments` or `with_senses`."""
        return bootstrap.interval(self._rows(measure), samples, seed)

    def compare(
        self,
        baseline: "Scores",
        measure: str = "arguments",
        *,
        samples: int = bootstrap.SAMPLES,
        seed: int = 0,
    ) -> Comparison:
        """Run a paired bootstrap test of this system's F1 against another's on the same gold."""
        if self.method != baseline.method:
            raise WhodidError(
                f"the systems were scored in different ways ({self.method} and {baseline.method})",
                "Score both with the same match and rules",
            )
        return bootstrap.paired_test(self._rows(measure), baseline._rows(measure), samples, seed)

    def _rows(self, measure: str) -> Ints:
        if measure not in RESAMPLED:
            raise WhodidError(f"cannot resample {measure!r}", f"Choose {' or '.join(RESAMPLED)}")
        return self._by_sentence[:, RESAMPLED.index(measure)]

    def to_dict(self, *, beta: float | None = None) -> dict[str, Any]:
        """Return every figure as JSON values. With `beta`, each F1 has an `f_beta` beside it."""
        figures: dict[str, Any] = {name: _f_score(getattr(self, name), beta) for name in _F_SCORES}
        figures |= {name: _accuracy(getattr(self, name)) for name in _ACCURACIES}
        figures["roles"] = {role: _f_score(counts, beta) for role, counts in self.roles.items()}
        for name in "syntax", "syntax_without_punctuation":
            figures[name] = self._with_trees(getattr(self, name), beta)
        return figures | {
            "copied_trees": self.copied_trees,
            "sentences": self.sentences,
            "unannotated": self.unannotated,
            "invented": self.invented,
            "mapped_roles": dict(self.mapped_roles),
            "method": asdict(self.method) | ({} if beta is None else {"beta": beta}),
            "signature": str(self.method),
        }

    def _with_trees(self, trees: Attachment | None, beta: float | None) -> dict[str, Any] | None:
        """Return attachment scores, and CoNLL-2008's two ways to combine them with frame scores."""
        if trees is None:
            return None
        figures = {name: _accuracy(each) for name, each in vars(trees).items() if each is not None}
        for prefix, frames, words in (
            ("", self.with_senses, trees.las),
            ("unlabelled_", self.unlabelled_with_predicates, trees.uas),
        ):
            if words is not None and self.sentences:
                precision = (frames.precision + words.precision) / 2
                recall = (frames.recall + words.recall) / 2
                figures[f"{prefix}macro"] = _rates(precision, recall, beta)
                figures[f"{prefix}micro"] = _f_score(frames + words, beta)
        return figures

    def __str__(self) -> str:
        return as_text(self.to_dict())


def _rates(precision: float, recall: float, beta: float | None) -> dict[str, Any]:
    rates = {"precision": precision, "recall": recall, "f1": f_measure(precision, recall)}
    return rates if beta is None else rates | {"f_beta": f_measure(precision, recall, beta)}


def _f_score(counts: Counts, beta: float | None) -> dict[str, Any]:
    return asdict(counts) | _rates(counts.precision, counts.recall, beta) | {"f1": counts.f1}


def _accuracy(counts: Counts) -> dict[str, Any]:
    return {"correct": counts.correct, "total": counts.gold, "percent": counts.recall}
