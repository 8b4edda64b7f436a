"""The English model that comes with whodid."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from whodid.core.sentence import Sentence
from whodid.models.inputs import Input
from whodid.models.model import Model, load

FOLDER = Path(__file__).parent.parent / "english"


@cache
def english() -> Model:
    return load(FOLDER)


def label(
    sentences: Input,
    *,
    predicates: str | None = None,
    verbs_only: bool = False,
    spans: str = "auto",
    any_language: bool = False,
    threads: int | None = None,
) -> Iterator[Sentence]:
    """Label English with the bundled model. The arguments are those of `Model.label`."""
    return english().label(
        sentences,
        predicates=predicates,
        verbs_only=verbs_only,
        spans=spans,
        any_language=any_language,
        threads=threads,
    )
