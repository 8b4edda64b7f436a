"""Labelling for many callers at once.

Each request is a `Job` on a thread of its own, which hands the model its sentences a part at a
time. Between two parts of a long job the short jobs take their turn, and a cancelled job stops.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.jsonl.line import json_value
from whodid.formats.jsonl.writer import as_json, line_of
from whodid.models.inputs import Input, sentences_of
from whodid.models.model import Model
from whodid.runtime.threads import in_batches, switching_often

MOST_WAITING = 64  # requests
_WORDS_A_PART = 400  # a short request waits for at most one part of a long one
_WORDS_TO_SORT = 20_000  # A long request is sorted by length in stretches of this many words.
_WORDS_A_BATCH = 1000  # Short requests are labelled together, up to this many words.


class BusyError(WhodidError):
    """The service cannot do this work now. The same request may succeed later."""


class CancelledJobError(WhodidError):
    """The job was cancelled before it was done."""


class _Part(NamedTuple):
    sentences: list[Sentence]
    verbs_only: bool
    labelled: Future[list[Sentence]]


class Job:
    """One request's work. `result` gets what the function given to `Service.submit` returns."""

    result: Future[Any]

    def __init__(self, service: "Service") -> None:
        self._service = service
        self._is_cancelled = False
        self.words_labelled = 0

    def cancel(self) -> None:
        """Stop the job after the part that the model is working on."""
        self._is_cancelled = True

    def stop_if_cancelled(self) -> None:
        """Raise if the job was cancelled. Long work other than `label` calls this as it goes."""
        if self._is_cancelled:
            raise CancelledJobError("this work was cancelled", "Send it again if you need it")

    def stop_if_late(self, began: float, done: int, left: int) -> None:
        """Raise if the server is stopping, and at this pace the steps left would take too long."""
        if done:
            self._service.refuse_if_late((time.monotonic() - began) / done * left)

    def label(
        self, given: Input, *, verbs_only: bool = False, any_language: bool = False
    ) -> Iterator[Sentence]:
        """Stream what `Model.label` gives. Any refusal comes before the first sentence."""
        service, sentences = self._service, []
        for sentence in service.model.admitted(sentences_of(given), any_language=any_language):
            self.stop_if_cancelled()
            sentences.append(sentence)
        order = _like_lengths_together(sentences)
        parts = deque(in_batches((sentences[k] for k in order), _size, _WORDS_A_PART))
        places, given_out = iter(order), 0
        finished: dict[int, Sentence] = {}
        is_short = len(parts) == 1 and self.words_labelled < _WORDS_A_PART
        under_way: deque[Future[list[Sentence]]] = deque()
        began, count = time.monotonic(), len(parts)
        while parts or under_way:
            self.stop_if_cancelled()
            self.stop_if_late(began, count - len(parts) - len(under_way), len(parts))
            while parts and len(under_way) < service.threads:
                under_way.append(service.enqueue(parts.popleft(), verbs_only, is_short=is_short))
            labelled = under_way.popleft().result()
            self.words_labelled += sum(len(sentence.words) for sentence in labelled)
            finished |= {next(places): sentence for sentence in labelled}
            while given_out in finished:
                yield finished.pop(given_out)
                given_out += 1


def _size(sentence: Sentence) -> int:
    return len(sentence.words) + 1


def _like_lengths_together(sentences: list[Sentence]) -> list[int]:
    """Return an order in which even a small part has sentences that can share a network's call."""
    stretches = in_batches(range(len(sentences)), lambda k: _size(sentences[k]), _WORDS_TO_SORT)
    return [
        k
        for stretch in stretches
        for k in sorted(stretch, key=lambda k: (_size(sentences[k]), len(sentences[k].text or "")))
    ]


class Service:
    """A model, and the jobs that share it."""

    def __init__(self, model: Model, threads: int) -> None:
        if model.requires:
            cause = (
                f"this model reads {', '.join(sorted(model.requires))}, which requests do not hold"
            )
            raise WhodidError(cause, "Serve one that was trained with `use='none'`")
        self.model, self.threads = model, threads
        # Python waits for these threads at exit. One cut off inside ONNX Runtime would abort it.
        self._job_threads = ThreadPoolExecutor(MOST_WAITING + threads)
        self._model_threads = ThreadPoolExecutor(threads)
        self._lock = threading.Lock()
        self._jobs: set[Job] = set()
        self._short_parts: deque[_Part] = deque()
        self._long_parts: deque[_Part] = deque()
        self._last_batch_was_short = False
        self._deadline = math.inf
        self._label([Sentence(("Warm", "up"))], verbs_only=False)

    @property
    def waiting(self) -> int:
        """The number of jobs beyond the number of labelling threads."""
        return max(len(self._jobs) - self.threads, 0)

    def submit(self, work: Callable[[Job], Any]) -> Job:
        """Start `work` on a thread of its own. It labels through the job that it is given."""
        job = Job(self)

        def run() -> Any:
            try:
                return work(job)
            finally:
                self._jobs.discard(job)

        with self._lock:
            if self.waiting >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING} requests are waiting", "Try again shortly")
            self._jobs.add(job)
        job.result = self._job_threads.submit(run)
        return job

    def stop_within(self, seconds: float) -> None:
        """From now on, refuse any job that is too slow to end within so many seconds."""
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def close(self) -> None:
        """Cancel every job, and wait until all have stopped."""
        for job in self._jobs.copy():
            job.cancel()
        self._job_threads.shutdown()
        self._model_threads.shutdown()

    def refuse_if_late(self, seconds_needed: float) -> None:
        if time.monotonic() + seconds_needed > self._deadline:
            raise server_stopping()

    def enqueue(
        self, sentences: list[Sentence], verbs_only: bool, *, is_short: bool
    ) -> Future[list[Sentence]]:
        part = _Part(sentences, verbs_only, Future())
        (self._short_parts if is_short else self._long_parts).append(part)
        self._model_threads.submit(self._label_next_batch)
        return part.labelled

    @switching_often()
    def _label_next_batch(self) -> None:
        with self._lock:
            batch = self._next_batch()
        for verbs_only in {part.verbs_only for part in batch}:
            self._label_together([part for part in batch if part.verbs_only == verbs_only])

    def _next_batch(self) -> list[_Part]:
        """Return the next batch.

        Short jobs and parts of long jobs alternate, so neither starves.
        """
        if self._long_parts and (self._last_batch_was_short or not self._short_parts):
            self._last_batch_was_short = False
            return [self._long_parts.popleft()]
        self._last_batch_was_short = True
        batch, words = [], 0
        while self._short_parts and words < _WORDS_A_BATCH:
            batch.append(part := self._short_parts.popleft())
            words += sum(len(sentence.words) for sentence in part.sentences)
        return batch

    def _label_together(self, batch: list[_Part]) -> None:
        """Label some parts in one batch.

        If it fails, try each alone, so only the faulty one fails.
        """
        sentences = list(chain.from_iterable(part.sentences for part in batch))
        try:
            labelled = iter(self._label(sentences, verbs_only=batch[0].verbs_only))
        except Exception as error:
            if len(batch) == 1:
                batch[0].labelled.set_exception(error)
                return
            for part in batch:
                self._label_together([part])
        else:
            for part in batch:
                part.labelled.set_result(list(islice(labelled, len(part.sentences))))

    def _label(self, sentences: list[Sentence], *, verbs_only: bool) -> list[Sentence]:
        return list(
            self.model.label(sentences, verbs_only=verbs_only, any_language=True, threads=1)
        )


def server_stopping() -> BusyError:
    return BusyError("the server is stopping", "Send this again once it has restarted")


def json_of_sentence(sentence: Sentence) -> str:
    return as_json(line_of(sentence), sentence)


def json_of_body(body: bytes) -> Any:
    """Parse a request's body as strictly as a line of JSON Lines."""
    try:
        return json_value(body.decode("utf-8-sig"), Place("the body"))
    except WhodidError as error:
        raise WhodidError(error.cause.replace("this line", "the body"), error.remedy) from None
