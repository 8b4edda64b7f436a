"""The English model that comes with whodid."""

from collections.abc import Iterable, Iterator
from functools import cache

from whodid.core.sentence import Sentence
from whodid.models.inputs import Input
from whodid.models.model import Model, load
from whodid.models.ready import bundled


@cache
def english() -> Model:
    return load(bundled("english"))


def label(
    sentences: Input,
    *,
    predicates: str | None = None,
    verbs_only: bool = False,
    spans: str = "auto",
    any_language: bool = False,
    abbreviations: Iterable[str] | None = None,
    threads: int | None = None,
) -> Iterator[Sentence]:
    """Label English with the bundled model. The arguments are those of `Model.label`."""
    return english().label(
        sentences,
        predicates=predicates,
        verbs_only=verbs_only,
        spans=spans,
        any_language=any_language,
        abbreviations=abbreviations,
        threads=threads,
    )
