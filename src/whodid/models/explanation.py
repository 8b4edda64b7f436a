"""One decision of a template model, as data and as text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from whodid.core.sentence import Predicate, Span
from whodid.formats.display import printable
from whodid.roles.evidence import NO_ROLE_NAME, Factor, Overruling, cited

_RUNNERS_UP = 3
_SCOPES = {"role-link": ", counted only with the link"}


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Why a word or a phrase got its `role`, or None. docs/scoring.md describes each field."""

    predicate: Predicate
    text: str
    span: Span
    head: int | None
    role: str | None
    probability: float
    runners_up: Mapping[str, float]
    overrulings: tuple[Overruling, ...] = ()
    factors: tuple[Factor, ...] = ()
    link_probability: float | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.describe()

    def describe(self, top: int = 8) -> str:
        """With each factor's `top` heaviest features, and the sum of the rest."""
        verb = self.predicate
        names = [cited(verb.text, (verb.index, verb.index + 1)), verb.sense or ""]
        title = f"{' '.join(names).rstrip()}, {cited(self.text, self.span)}"
        lines = [printable(f"{title}: {self.role or NO_ROLE_NAME} {self.probability:.3f}")]
        lines += [f"  {printable(line)}" for line in self._summary()]
        return "\n".join([*lines, *(line for f in self.factors for line in _table(f, top))])

    def _summary(self) -> Iterator[str]:
        if best := list(self.runners_up.items())[:_RUNNERS_UP]:
            yield "Runners-up: " + ", ".join(f"{name} {p:.3f}" for name, p in best)
        for overruling in self.overrulings:
            yield f"Changed by {overruling.constraint}: {overruling.reason}."
        if self.link_probability is not None:
            yield f"Link from the predicate in the latent tree: {self.link_probability:.3f}"
        yield from self.notes


def _table(factor: Factor, top: int) -> Iterator[str]:
    sides = f"for {factor.outcome} (+) or {factor.rival} (-){_SCOPES.get(factor.name, '')}"
    yield "  " + printable(f"Weights of '{factor.name}', {sides}:")
    rows = [(feature.weight, feature.text) for feature in factor.features[: max(top, 0)]]
    if rest := factor.features[len(rows) :]:
        rows.append((sum(feature.weight for feature in rest), f"({len(rest):,} more)"))
    for weight, text in [*rows, (factor.score, "(total)")]:
        yield f"  {weight:+8.3f}  {printable(text)}"
