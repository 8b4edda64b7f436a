"""A job from files to an output: cutting, mapping in parallel, and joining the results in order."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import FORMATS, Corpus
from whodid.formats.base import Output, Record
from whodid.formats.corpus import check_one_treebank, rendered, write_rendered
from whodid.formats.unchecked import warn_of_unchecked
from whodid.runtime.parallel import parallel_map
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.jobs.journal import Journal
from whodid.tasks.jobs.rejects import Reject, rejecting
from whodid.tasks.jobs.shards import Done, Shard, Step, Work, parsed
from whodid.tasks.jobs.sources import WORDS_A_SHARD, Reading, records_of, shards_of, unreadable

logger = logging.getLogger(__name__)


def file_shards(
    files: Sequence[str], reading: Reading, on_open: Callable[[Corpus, str], None] | None = None
) -> Iterator[Shard]:
    """Cut files into shards. `on_open` is told of each file and its path before its first shard."""
    check_one_treebank(reading.treebank, files)
    for path in files:
        if path in reading.skipped:
            continue
        try:
            corpus = reading.open(path, is_one_of_many=len(files) > 1)
            if on_open:
                on_open(corpus, path)
        except WhodidError as error:
            yield Shard([unreadable(path, error)])
        else:
            yield from (Shard(part, path) for part in shards_of(records_of(corpus, path)))


def good_sentences(
    path: str, reading: Reading, reject: Callable[[Reject], None]
) -> Iterator[Sentence]:
    """Yield a file's valid sentences in this process, passing bad records to `reject`."""
    done = Done()
    for shard in file_shards([path], reading):
        found = parsed(shard, done)
        while done.rejects:
            reject(done.rejects.pop(0))
        yield from (item.sentence for item in found)
    warn_of_unchecked(len(done.unchecked), next(iter(done.unchecked), None))


def _in_context(shards: Iterable[Shard]) -> Iterator[Shard]:
    first: Sentence | None = None
    before: Sequence[Record] = ()
    for shard in shards:
        for record in shard.records:
            if first is not None:
                break
            found = parsed(Shard([record]), Done())
            first = next((item.sentence for item in found if item.sentence.words), None)
        yield shard._replace(first=first, before=shard.before or before)
        before = shard.records[-1:]


@dataclass
class Job:
    """A step to run over shards, with counts that grow as it runs.

    `verbs` name the job while it runs and once it is done, as in ("Labelling", "Labelled").
    """

    shards: Iterable[Shard]
    step: Step
    verbs: tuple[str, str]
    cores: int
    rejects: str | None = None  # the file for bad records, if they are skipped
    journal: Journal | None = None
    shows_progress: bool = True
    has_earlier_results: bool = False  # If this is set, rejecting every new record is no failure.
    count: int = 0
    words: int = 0
    frames: int = 0
    was_stopped_by_input: bool = False

    def write(self, path: FilePath, out: Output) -> None:
        with closing(self._done(out)) as finished:
            write_rendered(_joined(finished, out), path, out)

    def sentences(self) -> Generator[Sentence, None, None]:
        with closing(self.sentences_with_files()) as pairs:
            yield from (sentence for _, sentence in pairs)

    def sentences_with_files(self) -> Generator[tuple[str | None, Sentence], None, None]:
        """Yield each sentence after the input that it was read from."""
        with closing(self._done(None)) as finished:
            yield from ((done.file, sentence) for done in finished for sentence in done.sentences)

    def _done(self, out: Output | None) -> Generator[Done, None, None]:
        start, unchecked, first_unchecked = time.monotonic(), 0, None
        shards = _in_context(self.shards) if out else self.shards
        work = Work(self.step, out, self.rejects is not None, self.journal is not None)
        finished = parallel_map(
            work, self.journal.recalled(shards) if self.journal else shards, self.cores
        )
        shown = track(
            finished, self.verbs[0], words=lambda done: done.words, place=lambda done: done.place
        )
        first_bad: Reject | None = None
        with closing(finished), rejecting(self.rejects) as reject:
            for done in shown if self.shows_progress else finished:
                for bad in done.rejects:
                    first_bad, self.was_stopped_by_input = first_bad or bad, self.rejects is None
                    reject(bad)
                if self.journal:
                    self.journal.note(done)
                unchecked += len(done.unchecked)
                first_unchecked = first_unchecked or next(iter(done.unchecked), None)
                self.count += done.count
                self.words += done.words
                self.frames += done.frames
                yield done
        if first_bad and not (self.count or self.has_earlier_results):
            cause = f"every record was rejected, the first because {first_bad.error.cause}"
            raise WhodidError(cause, first_bad.error.remedy, first_bad.error.place)
        warn_of_unchecked(unchecked, first_unchecked)
        if self.words > WORDS_A_SHARD:
            seconds = time.monotonic() - start
            logger.info(
                f"{self.verbs[1]} {self.count:,} sentences of {self.words:,} words in "
                f"{seconds:,.1f} s: {self.words / seconds:,.0f} words a second."
            )


def _joined(finished: Iterator[Done], out: Output) -> Iterator[str | bytes]:
    """Yield the text that the workers rendered, or render shards that come as sentences."""
    for done in finished:
        if done.piece is None:
            rest = chain([done], finished)
            yield from rendered((sentence for shard in rest for sentence in shard.sentences), out)
            return
        out.drop(*done.piece.dropped)
        for warning in done.piece.warnings:
            out.warn(warning)
        yield done.text
    if not FORMATS[out.format].in_pieces:
        yield from rendered((), out)
