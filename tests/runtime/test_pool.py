import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from types import SimpleNamespace

import pytest

from whodid.core.errors import WhodidError
from whodid.runtime import parallel as pool
from whodid.runtime.parallel import parallel_map

# Processes must be able to import their work, so it runs as a program of its own.
PROGRAM = """
import logging, os, pathlib, sys
from whodid.runtime.parallel import parallel_map

def work(job):
    if job == 5 and (sys.argv[1] == "always" or not pathlib.Path("died").exists()):
        pathlib.Path("died").touch()
        os._exit(1)
    if job == 7:
        logging.getLogger("whodid.test").warning("about job 7")
    return job * job

if __name__ == "__main__":
    logging.basicConfig(format="main: %(message)s")
    print(list(parallel_map(work, range(10), 2, are_long=True)))
"""


def with_deaths(folder, how_often):
    (folder / "program.py").write_text(PROGRAM)
    command = [sys.executable, "program.py", how_often]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_a_dead_process_costs_nothing(tmp_path):
    done = with_deaths(tmp_path, "once")
    assert done.stdout == f"{[job * job for job in range(10)]}\n"
    assert done.stderr.count("A worker process died") == 1
    assert done.stderr.count("main: about job 7") == 1


def test_a_job_that_always_kills_is_given_up(tmp_path):
    assert "keep dying" in with_deaths(tmp_path, "always").stderr


def test_only_a_few_jobs_are_taken_ahead():
    jobs = count()
    assert list(islice(parallel_map(abs, jobs, 2), 10)) == list(range(10))
    assert next(jobs) <= 15


def test_results_come_before_a_later_failure_to_make_a_job():
    def jobs():
        yield from (1, 2)
        raise WhodidError("broken", "Mend it")

    results = parallel_map(abs, jobs(), 2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(WhodidError, match="broken"):
        next(results)


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    asked = []

    def executor(count, context, start, arguments):
        asked.append(count)
        monkeypatch.setattr(pool, "_pickled", *arguments, raising=False)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(pool, "ProcessPoolExecutor", executor)
    assert list(parallel_map(abs, [-1, -2], 128, are_long=True)) == [1, 2]
    assert asked == [61]


@pytest.mark.parametrize(
    ("seconds", "busy", "pays"),
    [(4, 4, True), (4, 7.5, False), (4, 2, False), (1, 1, False)],
    ids=["held by the GIL", "both cores used", "a busy machine", "a short run"],
)
def test_processes_replace_threads_only_where_they_pay(monkeypatch, seconds, busy, pays):
    def set_clocks(wall, cpu):
        clocks = SimpleNamespace(monotonic=lambda: wall, process_time=lambda: cpu)
        monkeypatch.setattr(pool, "time", clocks)

    set_clocks(0, 0)
    cores = pool._Cores(abs, 2, pool.IDLE_SECONDS_BEFORE_PROCESSES)
    set_clocks(seconds, busy)
    assert cores._would_processes_pay() == pays
