"""Scoring files: each shard of sentence pairs is tallied apart, and the tallies are added."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from whodid.core.sentence import Sentence
from whodid.formats import Corpus
from whodid.formats.base import Record
from whodid.formats.unchecked import is_unchecked, warn_of_unchecked
from whodid.metrics import Scores
from whodid.metrics.matching import Scoring
from whodid.runtime.parallel import parallel_map
from whodid.runtime.progress import track
from whodid.tasks.jobs.sources import shards_of


class _Pairs(NamedTuple):
    gold: list[Record]
    system: list[Record]
    before: int  # This is the number of pairs before these.


@dataclass(frozen=True)
class _Tallying:
    empty: Callable[[], Scoring]

    def __call__(self, pairs: _Pairs) -> Scoring:
        scoring = self.empty()
        scoring.add(_sentences(pairs.gold), _sentences(pairs.system), pairs.before)
        return scoring


def _sentences(records: Iterable[Record]) -> Iterator[Sentence]:
    return (sentence for record in records for sentence in record.sentences())


def one_a_sentence(corpora: Iterable[Corpus]) -> Iterator[Record]:
    """Yield one record per checked sentence, so that records can be paired by position."""
    count, first = 0, None
    for record in (record for corpus in corpora for record in corpus.records()):
        if record.is_plain:
            yield record
            continue
        for sentence in record.sentences():
            if is_unchecked(sentence):
                count, first = count + 1, first or sentence.place
            else:
                yield Record.of(sentence)
    warn_of_unchecked(count, first)


def score_records(
    gold: Iterable[Record], system: Iterable[Record], empty: Callable[[], Scoring], cores: int
) -> Scores:
    total = empty()
    shards = parallel_map(_Tallying(empty), _paired(gold, iter(system)), cores)
    for part in track(shards, "Scoring", words=lambda part: part.words):
        total.absorb(part)
    return total.result()


def _paired(gold: Iterable[Record], system: Iterator[Record]) -> Iterator[_Pairs]:
    before = 0
    for shard in shards_of(gold):
        yield _Pairs(shard, list(islice(system, len(shard))), before)
        before += len(shard)
    yield _Pairs([], list(islice(system, 1)), before)  # fails if the system has more
