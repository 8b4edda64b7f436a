"""Preparing raw text for a teacher to label, without the annotated or held-out sentences.

Sentences are compared by their letters and digits alone, so tokenization and case do not matter.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import read, write
from whodid.formats.penn.brackets import unescaped
from whodid.runtime.files import read_lines
from whodid.runtime.guard import reserve
from whodid.runtime.paths import FilePath, display_name
from whodid.tasks.corpora.splits import report_left_out

log = logging.getLogger(__name__)

_FEWEST_WORDS, _MOST_WORDS = 3, 60
_UNKNOWN = "<unk>"
_LONG_RUN = 30  # letters, or about seven words: few sentences share as many by chance
_SHORTEST_QUOTED = 15  # letters; a shorter sentence, such as "I know", is inside too many others


def build_unlabelled(text: FilePath, without: Iterable[FilePath], output: FilePath) -> None:
    """Write the text's lines as sentences, in their order, and report what is left out."""
    reserve(output)
    excluded = Excluded(sentence.words for path in without for sentence in read(path))
    lines = (Sentence(tuple(line.split())) for _, line in read_lines(text))
    if not (sentences := list(new_sentences(lines, excluded))):
        raise WhodidError(
            "no sentence is left",
            "Give other text, with one sentence per line and spaces between its words",
            Place(display_name(text)),
        )
    write(sentences, output, "jsonl")


class _Spelling:
    def __init__(self, words: Iterable[str]) -> None:
        pieces = re.findall(r"[^\W_]+", unescaped(" ".join(words)).casefold())
        self.letters = "".join(pieces)
        self._breaks = [0, *accumulate(map(len, pieces))]

    def long_runs(self) -> Iterator[str]:
        last = len(self.letters) - _LONG_RUN
        return (self.letters[at : at + _LONG_RUN] for at in self._breaks if at <= last)

    def short_ends(self) -> Iterator[str]:
        for at in self._breaks:
            if _SHORTEST_QUOTED <= at < _LONG_RUN:
                yield self.letters[:at]
            if _SHORTEST_QUOTED <= len(self.letters) - at < _LONG_RUN:
                yield self.letters[at:]

    def short_runs(self) -> Iterator[str]:
        for first, start in enumerate(self._breaks):
            for end in self._breaks[first : first + _LONG_RUN]:
                if end - start >= _LONG_RUN:
                    break
                if end - start >= _SHORTEST_QUOTED:
                    yield self.letters[start:end]


class Excluded:
    """Sentences that must not be trained on, each given as its words."""

    def __init__(self, sentences: Iterable[Iterable[str]]) -> None:
        self.whole: set[str] = set()
        self._runs: set[str] = set()
        for words in sentences:
            spelling = _Spelling(words)
            self.whole.add(spelling.letters)
            self._runs.update(spelling.long_runs(), spelling.short_ends())

    def overlaps(self, line: _Spelling) -> bool:
        """Return whether a line shares text with an excluded sentence, however it was split."""
        return (
            line.letters in self._runs
            or not self._runs.isdisjoint(line.long_runs())
            or not self.whole.isdisjoint(line.short_runs())
        )


def new_sentences(candidates: Iterable[Sentence], excluded: Excluded) -> Iterator[Sentence]:
    """Yield each sentence of a usable length once, unless it overlaps an excluded one."""
    seen: set[str] = set()
    left_out: Counter[str] = Counter()
    for sentence in candidates:
        if not (words := sentence.words):
            continue
        if not _FEWEST_WORDS <= len(words) <= _MOST_WORDS:
            left_out[f"they have under {_FEWEST_WORDS} or over {_MOST_WORDS} words"] += 1
        elif any(_UNKNOWN in word for word in words):
            left_out[f"they hold {_UNKNOWN}"] += 1
        elif (spelling := _Spelling(words)).letters in excluded.whole:
            left_out["they are in an excluded corpus"] += 1
        elif spelling.letters in seen:
            left_out["they are repeats"] += 1
        elif excluded.overlaps(spelling):
            left_out["they share a run of words with an excluded corpus"] += 1
        else:
            seen.add(spelling.letters)
            yield sentence
    log.info("%s sentences.", f"{len(seen):,}")
    report_left_out(left_out)
