"""Showing frames in a notebook's output."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from whodid.core.sentence import Sentence
from whodid.formats.html.page import fragment
from whodid.integrations.exports import each_sentence


@dataclass(frozen=True, repr=False)
class View:
    """Sentences that a notebook draws."""

    _sentences: tuple[Sentence, ...]
    _has_more: bool

    def _repr_html_(self) -> str:
        note = f"<p>Only the first {len(self._sentences)} are shown; limit=None shows all.</p>"
        return "".join(fragment(self._sentences)) + (note if self._has_more else "")

    def __repr__(self) -> str:
        return "<frames for a notebook to draw; elsewhere, use whodid.write(sentences, 'x.html')>"


def show(sentences: Sentence | Iterable[Sentence], *, limit: int | None = 100) -> View:
    """Draw the first `limit` sentences, as a notebook cell's value or through `display`."""
    waiting = each_sentence(sentences)
    return View(tuple(islice(waiting, limit)), next(waiting, None) is not None)
