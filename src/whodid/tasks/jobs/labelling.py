"""Labelling files so that an interrupted run can be resumed."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import chain, filterfalse

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import Corpus
from whodid.models.inputs import Input
from whodid.models.model import Model, with_given_lemmas
from whodid.roles.layers import large_batches
from whodid.runtime.paths import FilePath, display_name, is_replaceable
from whodid.runtime.resuming import digest_of_files, kept_beside
from whodid.runtime.storage import MANIFEST, model_folder
from whodid.tasks.jobs.journal import Journal
from whodid.tasks.jobs.neighbours import around, with_neighbours
from whodid.tasks.jobs.shards import Parsed, Shard
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.jobs.stream import Job, file_shards

logger = logging.getLogger(__name__)

_SECONDS_WORTH_KEEPING = 10
_FILES_NAMED = 10  # past these, only a change of choice is announced
# Another release of any of these may split words, or round scores, in another way.
_LABELS_DEPEND_ON = ("whodid", "onnxruntime", "tokenizers", "numba", "numpy", "scipy", "regex")


@dataclass(frozen=True)
class Labelling:
    """Label one shard's sentences with a model."""

    model: Model
    predicates: str | None
    verbs_only: bool
    spans: str
    any_language: bool = False
    keeps_lemmas: bool = False  # CoNLL-2005's target column needs the given predicates' lemmas.
    keeps_frames: bool = False  # If this is set, sentences that have frames are not labelled again.

    def _is_kept(self, sentence: Sentence) -> bool:
        return self.keeps_frames and sentence.frames is not None

    def __call__(self, sentences: list[Sentence]) -> list[Sentence]:
        """Label sentences that have passed `refusals`, without checking them again."""
        label_batch = self.model.batch_labeller(self.predicates, self.verbs_only, self.spans)
        waiting = large_batches(filterfalse(self._is_kept, sentences))
        found = chain.from_iterable(map(label_batch, waiting))
        labelled = [given if self._is_kept(given) else next(found) for given in sentences]
        if not self.keeps_lemmas or self.predicates == "find":
            return labelled
        return [
            replace(new, frames=with_given_lemmas(new.frames or (), old, always=True))
            for old, new in zip(sentences, labelled, strict=True)
        ]

    def refusals(self, given: list[Parsed], shard: Shard) -> list[WhodidError | None]:
        before, after = around(given, shard)
        sentences = [*before, *(item.sentence for item in given), *after]
        judged = self.model.refusals(sentences, any_language=self.any_language)
        refusals = [None if self._is_kept(sentence) else refusal for sentence, refusal in judged]
        return refusals[len(before) : len(before) + len(given)]

    def stream(
        self, source: Input, threads: int | None, abbreviations: str | None = None
    ) -> Iterator[Sentence]:
        return self.model.label(
            source,
            predicates=self.predicates,
            verbs_only=self.verbs_only,
            spans=self.spans,
            any_language=self.any_language,
            abbreviations=abbreviations,
            threads=threads,
        )

    def announce(self, choice: str, path: FilePath | None) -> None:
        if self.keeps_frames:
            return
        is_open = choice == "given" and self.predicates is None
        others = " They are found in any sentence that is not annotated." if is_open else ""
        logger.info(
            "%sPredicates: %s.%s", f"{display_name(path)}: " if path else "", choice, others
        )
        if choice == "given" and self.verbs_only:
            logger.warning("`verbs_only` has no effect on given predicates.")


@contextmanager
def labelling_job(
    step: Labelling, files: Sequence[str], reading: Reading, cores: int, rejects: str | None
) -> Iterator[Job]:
    choices: list[str] = []

    def announce(corpus: Corpus, path: str) -> None:
        choice = step.predicates or ("given" if corpus.has_frames else "find")
        if len(choices) < _FILES_NAMED or choice != choices[-1]:
            step.announce(choice, path)
        choices.append(choice)

    step.stream((), cores)  # refuses bad settings before any record
    shards = file_shards(files, reading, announce)
    if step.model.language == "en" and not step.any_language:
        shards = with_neighbours(shards)
    job = Job(shards, step, ("Labelling", "Labelled"), cores, rejects)
    yield job
    if "given" in choices and not job.frames:
        warn_of_no_predicates()


def warn_of_no_predicates() -> None:
    logger.warning("The input marks no predicate. To find them: `predicates='find'`.")


def write_resumably(
    job: Job,
    output: FilePath,
    write: Callable[[], None],
    identity: Callable[[], dict[str, str]],
    *,
    restart: bool,
) -> None:
    if not is_replaceable(output):
        write()
        return
    with kept_beside(output, restart=restart) as progress:
        progress.claim(identity())
        seconds_to_spare = _SECONDS_WORTH_KEEPING if progress.is_empty() else 0
        job.journal, start = Journal(progress), time.monotonic()
        try:
            write()
        finally:
            if job.was_stopped_by_input and time.monotonic() - start < seconds_to_spare:
                progress.clear()
            elif job.was_stopped_by_input:
                # Mending a bad record must not cost the run. What is labelled is still checked.
                progress.release("input")


def identity_of(
    step: Labelling, model: FilePath, frames: str | None, files: Sequence[str], reading: Reading
) -> dict[str, str]:
    """Return everything that the labels depend on, to decide whether a run can be resumed.

    The output is always written again, so its format may change.
    """
    settings = step.predicates, step.verbs_only, step.spans, step.any_language, step.keeps_lemmas
    return {
        "input": digest_of_files([*files, *filter(None, [reading.treebank])]),
        "model": digest_of_files([model_folder(model) / MANIFEST, *filter(None, [frames])]),
        "settings": repr((*settings, step.keeps_frames, replace(reading, treebank=None))),
        **{f"version of {name}": version(name) for name in _LABELS_DEPEND_ON},
    }
