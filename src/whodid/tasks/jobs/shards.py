"""Processing one shard in any process: parsing, running the job's step, and rendering."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple, Protocol, runtime_checkable

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import FORMATS
from whodid.formats.base import Output, Piece, Record
from whodid.formats.columns.writer import is_blind
from whodid.formats.corpus import rendered
from whodid.formats.unchecked import is_unchecked
from whodid.tasks.jobs.changes import as_changes, with_changes
from whodid.tasks.jobs.rejects import Reject

# A step returns one new sentence for each that it is given.
Step = Callable[[list[Sentence]], list[Sentence]]


class Shard(NamedTuple):
    """Some records of a job, with as much of their surroundings as the job needs."""

    records: list[Record]
    file: str | None = None  # the input that they were read from
    before: Sequence[Record] = ()
    after: Sequence[Record] = ()
    # This is the whole job's first sentence, which decides the output's layout.
    first: Sentence | None = None
    changes: str | None = None  # what an earlier run's step made of these records


@dataclass
class Done:
    """A finished shard, as `text` if the output can be joined from pieces, else as `sentences`."""

    sentences: list[Sentence] = field(default_factory=list)
    text: str = ""
    piece: Piece | None = None
    rejects: list[Reject] = field(default_factory=list)
    unchecked: list[Place | None] = field(default_factory=list)
    changes: str | None = None
    place: Place | None = None  # This is the place of the shard's last record.
    count: int = 0
    words: int = 0
    frames: int = 0
    file: str | None = None


class Parsed(NamedTuple):
    sentence: Sentence
    record: Record

    def rejected(self, error: WhodidError) -> Reject:
        # A document has many sentences, and the others are kept.
        text = self.record.text if self.record.is_plain else self.sentence.text
        return Reject(error, self.record.place, text or self.record.text)


@runtime_checkable
class Screening(Protocol):
    """A step that refuses some sentences in advance, judging each with its neighbours."""

    def refusals(self, given: list[Parsed], shard: Shard) -> list[WhodidError | None]: ...


def parsed(shard: Shard, done: Done) -> list[Parsed]:
    found = []
    for record in shard.records:
        try:
            sentences = record.sentences()
        except WhodidError as error:
            done.rejects.append(Reject(error.with_traceback(None), record.place, record.text))
            continue
        for sentence in sentences:
            if is_unchecked(sentence):
                done.unchecked.append(sentence.place)
            else:
                found.append(Parsed(sentence, record))
    return found


def is_in_pieces(out: Output | None, first: Sentence | None) -> bool:
    """Return whether the output can be rendered one shard at a time.

    A blind file cannot, because its first predicate decides how all of it is written.
    """
    return out is not None and FORMATS[out.format].in_pieces and not (first and is_blind(first))


@dataclass(frozen=True)
class Work:
    step: Step
    out: Output | None
    skips: bool  # If bad records are not skipped, nothing after the first one matters.
    is_journalled: bool = False

    def __call__(self, shard: Shard) -> Done:
        done = Done(file=shard.file, place=shard.records[-1].place)
        given = parsed(shard, done)
        if done.rejects and not self.skips:
            return done
        results = self._run_step(given, shard, done)
        if self.is_journalled and shard.changes is None:
            done.changes = as_changes([item.sentence for item in given], results)
        good = [Parsed(new, old.record) for old, new in zip(given, results, strict=True) if new]
        in_pieces = is_in_pieces(self.out, shard.first)
        if self.out and (in_pieces or self.skips):
            good = self._written(good, shard, done, self.out)
        if not in_pieces:
            done.sentences, done.text, done.piece = [item.sentence for item in good], "", None
        done.rejects.sort(key=lambda reject: (reject.is_rest_of_file, reject.place.line or 0))
        done.count = len(good)
        done.words = sum(len(item.sentence.words) for item in good)
        done.frames = sum(len(item.sentence.frames or ()) for item in good)
        return done

    def _run_step(self, given: list[Parsed], shard: Shard, done: Done) -> Sequence[Sentence | None]:
        """Return each sentence's result, or None if the step refuses it."""
        sentences = [item.sentence for item in given]
        known: list[Sentence | None] = [None] * len(given)
        wanted = self._screened(given, shard, done)
        if shard.changes is not None:
            known = with_changes(sentences, shard.changes)
        elif self.skips or not done.rejects:
            with suppress(WhodidError):
                results = self.step([sentences[at] for at in wanted])
                found = dict(zip(wanted, results, strict=True))
                return [found.get(at) for at in range(len(given))]
        for at in wanted:
            if known[at] is None and (self.skips or not done.rejects):
                try:
                    (known[at],) = self.step([sentences[at]])
                except WhodidError as error:
                    done.rejects.append(given[at].rejected(error.with_traceback(None)))
        found = {at: new for at in wanted if (new := known[at])}
        return [found.get(at) for at in range(len(given))]

    def _screened(self, given: list[Parsed], shard: Shard, done: Done) -> Sequence[int]:
        """Return the indices of the sentences that pass. A document with none is rejected whole."""
        if not isinstance(self.step, Screening):
            return range(len(given))
        refusals = self.step.refusals(given, shard)
        for _, group in groupby(zip(given, refusals, strict=True), lambda pair: id(pair[0].record)):
            pairs = list(group)
            rejects = [item.rejected(error) for item, error in pairs if error]
            if len(rejects) == len(pairs):
                rejects = [rejects[0]._replace(text=pairs[0][0].record.text)]
            done.rejects += rejects
        return [at for at, error in enumerate(refusals) if error is None]

    def _written(self, good: list[Parsed], shard: Shard, done: Done, out: Output) -> list[Parsed]:
        """Render and return the sentences that the format can hold, and reject the others."""
        before = parsed(Shard(list(shard.before[-1:])), Done())
        document = before[-1].sentence.document if before else None
        piece = partial(
            Piece, out.name, out.format, out.layout, first=shard.first, document_before=document
        )
        with suppress(WhodidError):
            done.text, done.piece = _text(good, whole := piece()), whole
            return good
        kept = []
        for item in good:
            try:
                _text([item], piece())
                kept.append(item)
            except WhodidError as error:
                done.rejects.append(item.rejected(error.with_traceback(None)))
        done.text, done.piece = _text(kept, whole := piece()), whole
        return kept


def _text(items: list[Parsed], piece: Piece) -> str:
    texts = rendered([item.sentence for item in items], piece)
    return "".join(text for text in texts if isinstance(text, str))
