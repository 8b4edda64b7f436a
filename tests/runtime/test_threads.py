import sys
import threading

import pytest

from whodid.runtime.threads import Workers, in_batches, in_threads


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_working_ahead_keeps_the_order_and_holds_few_results(threads):
    started = []

    def square(job):
        started.append(job)
        return job * job

    with Workers(threads) as workers:
        seen = [(result, len(started)) for result in workers.ahead(square, range(50))]
    assert [result for result, _ in seen] == [job * job for job in range(50)]
    assert all(count <= used + threads for used, (_, count) in enumerate(seen, 1))


def test_a_failure_ahead_reaches_the_caller():
    with Workers(2) as workers, pytest.raises(ZeroDivisionError):
        list(workers.ahead(lambda job: 1 / job, [2, 1, 0, 3]))


def test_the_caller_does_not_wait_for_a_thread_that_never_got_to_start():
    is_done = threading.Event()
    with Workers(2) as workers:
        other_work = workers._pool.submit(is_done.wait, 5)
        assert workers.map(abs, [-1, -2, -3]) == [1, 2, 3]
        is_done.set()
        assert other_work.result()


def test_threads_switch_often_only_while_their_jobs_run():
    usual = sys.getswitchinterval()
    seen = list(in_threads(lambda job: (job, sys.getswitchinterval()), range(20), 3))
    assert [job for job, _ in seen] == list(range(20))
    assert all(interval < usual for _, interval in seen)
    assert sys.getswitchinterval() == usual


def test_a_lone_job_starts_no_thread():
    assert list(in_threads(lambda _: threading.get_ident(), [0], 4)) == [threading.get_ident()]


def test_growing_batches_start_small_and_have_a_limit():
    found = list(in_batches(range(500), lambda _: 1, 10, grows=True))
    assert [item for batch in found for item in batch] == list(range(500))
    assert list(map(len, found[:5])) == [10] * 5
    assert max(map(len, found)) == 30
