"""Finding the sentences around a shard, so that shard boundaries do not change what is refused."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from whodid.core.sentence import Sentence
from whodid.formats.base import Record
from whodid.models.language import NEIGHBOURS, goes_on
from whodid.tasks.jobs.shards import Done, Parsed, Shard, parsed


def with_neighbours(shards: Iterable[Shard]) -> Iterator[Shard]:
    before: list[Record] = []
    waiting: deque[Shard] = deque()
    for last in chain(shards, [None]):
        if last:
            waiting.append(last)
        while waiting:
            later = (record for shard in islice(waiting, 1, None) for record in shard.records)
            after = list(islice(later, NEIGHBOURS))
            if last and len(after) < NEIGHBOURS:
                break
            shard = waiting.popleft()
            yield shard._replace(before=before, after=after)
            before = [*before, *shard.records][-NEIGHBOURS:]


def around(given: list[Parsed], shard: Shard) -> tuple[list[Sentence], list[Sentence]]:
    """Return the sentences before and after a shard, in the documents at its two ends."""
    backwards = _beyond(given[:2], shard.before[::-1], -1)
    return backwards[::-1], _beyond(given[:-3:-1], shard.after, 1)


def _beyond(edge: list[Parsed], records: Iterable[Record], way: int) -> list[Sentence]:
    """Return the same document's sentences beyond a shard's edge, parsing as few as possible."""
    if not edge or (len(edge) == 2 and edge[0].record is edge[1].record):
        return []  # a record of several sentences is a whole document
    found = [edge[0].sentence]
    for record in records:
        for item in parsed(Shard([record]), Done())[::way]:
            if not goes_on(*[found[-1], item.sentence][::way]):
                return found[1:]
            found.append(item.sentence)
    return found[1:]
