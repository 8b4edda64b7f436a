"""A real scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import toy_phrases
from commands import WHODID, run

import whodid
from whodid.clusters import counts
from whodid.core import dask_cluster
from whodid.core.pool import spread

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def daemon(*arguments):
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", *map(str, arguments), *loopback]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, stack):
        self._stack, file = stack, folder / "scheduler.json"
        stack.enter_context(daemon("scheduler", "--port", 0, "--scheduler-file", file))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))
        self.workers = [self.new_worker(), self.new_worker()]

    def new_worker(self):
        return self._stack.enter_context(
            daemon("worker", self.address, "--no-nanny", "--nthreads", 1)
        )

    def tasks_done(self):
        """By each worker's process id."""
        done = self.client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executed_count))
        return dict(done.values())


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def cluster(started):
    wait_until(lambda: len(started.client.nthreads()) == 2)
    return started


@contextmanager
def used(cluster):
    before = sum(cluster.tasks_done().values())
    yield
    assert sum(cluster.tasks_done().values()) >= before + 4


def test_labelling_gives_the_bytes_of_one_process(here, model, cluster):
    run("label", "in.conllu", "-m", model, "--threads", 1, "-o", "one.jsonl")
    with used(cluster):
        run("label", "in.conllu", "-m", model, "--scheduler", cluster.address, "-o", "out.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("one.jsonl").read_bytes()
    run("label", "in.conllu", "-m", model, "--workers", 2, "-o", "local.jsonl")
    assert Path("local.jsonl").read_bytes() == Path("one.jsonl").read_bytes()


def test_a_worker_killed_midway_changes_nothing(here, model, cluster):
    half = Path("in.conllu").read_text() * 3
    run("label", "-m", model, "--threads", 1, "-o", "one.jsonl", input=half * 2)
    command = [*WHODID, "label", "-m", model, "--scheduler", cluster.address, "-o", "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as labelling:
        labelling.stdin.write(half)
        labelling.stdin.flush()
        wait_until(Path("out.jsonl.resume/shards.journal").exists)
        # The pipe is still open, so the last shards' results are waiting on the workers.
        held = cluster.client.run(lambda dask_worker: (len(dask_worker.data), os.getpid()))
        results, pid = max(held.values())
        assert results > 1
        next(worker for worker in cluster.workers if worker.pid == pid).kill()
        labelling.communicate(half, timeout=120)
    cluster.workers.append(cluster.new_worker())
    assert labelling.returncode == 0
    assert Path("out.jsonl").read_bytes() == Path("one.jsonl").read_bytes()


def test_each_worker_unpacks_the_work_once(cluster):
    class Work:
        def __init__(self):
            self.copy = os.urandom(8)

        def __reduce__(self):
            return type(self), ()

        def __call__(self, job):
            time.sleep(0.05)
            return job, os.getpid(), self.copy

    with dask_cluster.joined(cluster.address, None):
        results = list(spread(Work(), range(40)))
    assert [job for job, _, _ in results] == list(range(40))
    assert len({result[1:] for result in results}) == len({pid for _, pid, _ in results}) == 2


def test_clusters_are_the_same(sentences, cluster, monkeypatch):
    monkeypatch.setattr(counts, "BLOCK_TOKENS", 1000)
    text = [sentence.words for sentence in sentences]
    with used(cluster):
        found = whodid.cluster(text, clusters=6, scheduler=cluster.address)
    assert found == whodid.cluster(text, clusters=6)


@pytest.mark.parametrize("syntax", ["supervised", "constituents"])
def test_jackknifed_models_are_the_same(here, sentences, cluster, syntax):
    corpus, options = sentences[:40], {"syntax": syntax, "use": "none"}
    if syntax == "constituents":
        corpus, options = toy_phrases.corpus(40), {"syntax": syntax, "inference": "rerank"}
    whodid.train(corpus, **options).save("one")
    with used(cluster):
        whodid.train(corpus, scheduler=cluster.address, **options).save("spread")
    assert Path("spread/manifest.json").read_text() == Path("one/manifest.json").read_text()


def test_a_bag(model, sentences, cluster):
    import dask.bag

    bag = dask.bag.from_sequence(sentences[:60], npartitions=6)
    with used(cluster):
        found = whodid.label_bag(bag, model).compute(scheduler=cluster.client)
    assert found == list(whodid.load(model).label(sentences[:60]))

    texts = dask.bag.from_sequence(["The kids ran. They won.", "Owls hunt."], npartitions=2)
    found = whodid.label_bag(texts).compute(scheduler=cluster.client)
    assert [s.document for s in found] == ["0:0", "0:0", "1:0"]
    assert found[2].frames[0].arguments[0].text == "Owls"


def test_a_bad_record_on_a_worker_is_reported_with_its_place(here, model, cluster):
    Path("a.jsonl").write_text('{"words": ["a"]}\n{oops\n')
    done = run("label", "a.jsonl", "-m", model, "--scheduler", cluster.address, succeeds=False)
    assert "a.jsonl:2: this line is not JSON" in done.stderr


def test_an_address_that_is_none(here, model):
    done = run("label", "in.conllu", "-m", model, "--scheduler", "nope://x", succeeds=False)
    assert "no Dask scheduler answers" in done.stderr
