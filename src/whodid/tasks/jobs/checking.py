"""Checking corpora for problems, and counting what they hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.limits import LONGEST_SENTENCE, MOST_LABELS
from whodid.core.sentence import ALL_LAYERS, Frame, Sentence
from whodid.core.spelling import CONTINUATION
from whodid.formats import Corpus
from whodid.runtime.parallel import parallel_map
from whodid.runtime.progress import track
from whodid.tasks.jobs.shards import Done, Shard, parsed
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.jobs.stream import file_shards


class Problem(NamedTuple):
    """An error, which stops a record from being read, or a warning about an odd record."""

    is_error: bool
    what: WhodidError


@dataclass
class Census:
    counts: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    # This counts the sentences that have each layer.
    layers: Counter[str] = field(default_factory=Counter)
    formats: dict[str, None] = field(default_factory=dict)

    def add(self, sentence: Sentence) -> None:
        frames = sentence.frames or ()
        arguments = [argument for frame in frames for argument in frame.arguments]
        self.counts.update(
            sentences=1, words=len(sentence.words), predicates=len(frames), arguments=len(arguments)
        )
        self.roles.update(argument.role for argument in arguments)
        others = {
            "frames": sentence.frames is not None,
            "senses": any(frame.predicate.sense for frame in frames),
            "argument heads": any(argument.head is not None for argument in arguments),
            "argument spans": any(argument.span for argument in arguments),
            "offsets": sentence.offsets is not None,
        }
        self.layers.update(name for name in ALL_LAYERS if name in sentence.layers)
        self.layers.update(name for name, has in others.items() if has)


def check(files: Sequence[str], reading: Reading, cores: int, census: Census) -> Iterator[Problem]:
    """Stream the problems in order, and fill in `census` on the way."""

    def note_format(corpus: Corpus, path: str) -> None:
        census.formats[corpus.format] = None

    shards = parallel_map(_checked, file_shards(files, reading, note_format), cores)
    for part, problems in track(shards, "Checking", words=lambda done: done[0].counts["words"]):
        census.counts.update(part.counts)
        census.roles.update(part.roles)
        census.layers.update(part.layers)
        yield from problems
    if len(census.roles) >= MOST_LABELS:
        cause = f"there are {len(census.roles):,} roles, and a model's limit is {MOST_LABELS - 1}"
        yield Problem(False, WhodidError(cause, "Check that the role columns hold roles"))


def _checked(shard: Shard) -> tuple[Census, list[Problem]]:
    census, done = Census(), Done()
    sentences = [item.sentence for item in parsed(shard, done)]
    problems = [Problem(True, reject.error) for reject in done.rejects]
    for place in done.unchecked:
        cause = "nobody has checked this suggestion, so it is left out"
        problems.append(Problem(False, WhodidError(cause, "Correct it and mark it done", place)))
    for sentence in sentences:
        census.add(sentence)
        problems += [
            Problem(False, WhodidError(*oddity, sentence.place)) for oddity in _oddities(sentence)
        ]
    return census, sorted(problems, key=lambda p: (p.what.place or Place("")).line or float("inf"))


def _oddities(sentence: Sentence) -> Iterator[tuple[str, str]]:
    if len(sentence.words) > LONGEST_SENTENCE:
        yield (
            f"this sentence has {len(sentence.words):,} words, "
            f"and a template model's limit is {LONGEST_SENTENCE:,}",
            "Split it",
        )
    if not all(word.strip() for word in sentence.words):
        yield "a word is blank", "Remove it"
    for frame in sentence.frames or ():
        for cause in _frame_oddities(frame):
            yield f"in the frame of {frame.predicate.text!r}, {cause}", "Check its roles"


def _frame_oddities(frame: Frame) -> Iterator[str]:
    roles = {argument.role for argument in frame.arguments}
    places = Counter((argument.head, argument.span) for argument in frame.arguments)
    for argument in frame.arguments:
        if places.pop((argument.head, argument.span), 0) > 1:
            yield f"{argument.text!r} has several roles, and a model learns one"
        if (whole := argument.role.removeprefix(CONTINUATION)) not in roles and not frame.partial:
            yield f"{argument.role} continues no {whole}"
    spans = sorted({argument.span for argument in frame.arguments if argument.span})
    if any(one[1] > other[0] for one, other in pairwise(spans)):
        yield "two arguments overlap"
