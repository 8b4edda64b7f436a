"""The order in which requests are labelled, and the end of work that nobody waits for."""

import queue
import threading
from dataclasses import replace

import pytest
from commands import Hosted, reply_on, wait_until

from whodid.models.model import Model
from whodid.server.labelling import OPEN_PATHS, labelling_app
from whodid.tasks.serving import MOST_WAITING, BusyError, Service

LONG = [["long"] * 100] * 100


class HeldModel(Model):
    """Gives no frames. It reports the first words of each batch, and then waits for a permit."""

    def __init__(self):
        super().__init__([])
        self.batches, self.permits = queue.Queue(), threading.Semaphore(1)

    def label(self, sentences, **_):
        self.batches.put({sentence.words[0] for sentence in sentences})
        self.permits.acquire()
        if any("bad" in sentence.words for sentence in sentences):
            raise ValueError("bad")
        return [replace(sentence, frames=()) for sentence in sentences]

    def let_all_pass(self):
        self.permits.release(10_000)


@pytest.fixture
def service():
    service = Service(HeldModel(), 1)
    service.model.batches.get()  # the warm-up
    yield service
    service.model.let_all_pass()
    service.close()


def submit(service, sentences):
    return service.submit(lambda job: list(job.label(sentences)))


def test_short_requests_overtake_a_long_one_and_share_a_batch(service):
    model, long = service.model, submit(service, LONG)
    assert model.batches.get() == {"long"}
    short = [submit(service, [[word]]) for word in ("one", "bad", "two")]
    wait_until(lambda: len(service._short_parts) == 3)
    model.permits.release()
    assert model.batches.get() == {"one", "bad", "two"}
    model.let_all_pass()
    assert [job.result.result()[0].words for job in short[::2]] == [("one",), ("two",)]
    assert isinstance(short[1].result.exception(), ValueError)
    assert (len(long.result.result()), long.words_labelled) == (100, 10**4)


def test_work_stops_when_its_client_goes_away(service):
    with Hosted(labelling_app(service, "held"), OPEN_PATHS) as server:
        link = server.send("POST", "/label", {"words": LONG})
        service.model.batches.get()
        (job,) = service._jobs
        link.close()
        wait_until(lambda: job._is_cancelled)
        service.model.let_all_pass()
        assert "cancelled" in str(job.result.exception())
        assert service.model.batches.empty()


def test_a_request_that_the_stopping_server_cannot_wait_for_gets_a_json_503(service):
    with Hosted(labelling_app(service, "held"), OPEN_PATHS) as server:
        link = server.send("POST", "/label", {"words": LONG})
        service.model.batches.get()
    status, reply = reply_on(link)
    assert (status, "stopping" in reply["error"]) == (503, True)


def test_a_stopping_service_finishes_what_there_is_time_for(service):
    service.model.let_all_pass()
    service.stop_within(600)
    assert len(submit(service, LONG).result.result()) == 100
    service.stop_within(0)
    assert isinstance(submit(service, LONG).result.exception(), BusyError)


def test_a_full_queue_refuses_and_then_recovers(service):
    jobs = [submit(service, [["go"]]) for _ in range(MOST_WAITING + 1)]
    with pytest.raises(BusyError):
        submit(service, [["go"]])
    service.model.let_all_pass()
    assert {len(job.result.result()) for job in jobs} == {1}
    assert len(submit(service, [["go"]]).result.result()) == 1
