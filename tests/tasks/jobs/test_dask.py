"""A real scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path

import pytest
import toy_phrases
from commands import WHODID, run

import whodid
from whodid.learn.clusters import counts
from whodid.runtime import dask_cluster
from whodid.runtime.parallel import parallel_map

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def daemon(*arguments, env=None):
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", *map(str, arguments), *loopback]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, stack, workers=2, env=None):
        self._stack, file = stack, folder / "scheduler.json"
        self.scheduler = stack.enter_context(
            daemon("scheduler", "--port", 0, "--scheduler-file", file, env=env)
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = [self.new_worker() for _ in range(workers)]

    @cached_property
    def client(self):
        return self._stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def new_worker(self, env=None):
        return self._stack.enter_context(
            daemon("worker", self.address, "--no-nanny", "--nthreads", 1, env=env)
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
        held = partial(cluster.client.run, lambda dask_worker: (len(dask_worker.data), os.getpid()))
        wait_until(lambda: max(held().values())[0] > 1)
        _, pid = max(held().values())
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
        results = list(parallel_map(Work(), range(40)))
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


def with_whodid(folder, version):
    """An environment in which the installed whodid seems to be of this version, or absent."""
    (about := folder / "site/whodid-0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: whodid\n" + f"Version: {version}\n" * bool(version))
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(about.parent), *sys.path])}


def test_a_scheduler_without_whodid_is_refused(tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack, workers=0, env=with_whodid(tmp_path, ""))
        with pytest.raises(whodid.WhodidError, match="scheduler has no whodid"):
            stack.enter_context(dask_cluster.joined(cluster.address, None))


def test_a_worker_of_another_version_is_refused_whenever_it_joins(tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack, workers=0)
        with dask_cluster.joined(cluster.address, None):
            cluster.new_worker(with_whodid(tmp_path, "99"))
            with pytest.raises(whodid.WhodidError, match="joined late has whodid 99"):
                list(parallel_map(abs, [1]))
        with pytest.raises(whodid.WhodidError, match=r"worker at tcp\S+ has whodid 99"):
            stack.enter_context(dask_cluster.joined(cluster.address, None))


def test_a_lost_scheduler_gives_one_message(tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack, workers=0)
        command = [*WHODID, "label", "--scheduler", cluster.address]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        labelling = stack.enter_context(subprocess.Popen(command, **pipes))
        labelling.stdin.write("Bees make honey.")
        labelling.stdin.close()
        assert any("no workers yet" in line for line in labelling.stderr)
        cluster.scheduler.kill()
        (message,) = [line for line in labelling.stderr if "Predicates" not in line]
    assert message.startswith("Error: the Dask cluster was lost")
    assert labelling.returncode == 1


def test_a_scheduler_is_joined_over_tls_with_the_keys_in_dasks_settings(tmp_path):
    import dask

    pytest.importorskip("cryptography", reason="needs cryptography, to make keys")
    with distributed.LocalCluster(
        n_workers=1,
        host="127.0.0.1",
        protocol="tls://",
        security=distributed.Security.temporary(),
        dashboard_address=None,
        local_directory=tmp_path,
    ) as cluster:
        security = cluster.security
        keys = {"ca-file": security.tls_ca_file, "client.cert": security.tls_client_cert}
        keys["client.key"] = security.tls_client_key
        settings = {f"distributed.comm.tls.{name}": key for name, key in keys.items()}
        with dask.config.set(settings), dask_cluster.joined(cluster.scheduler_address, None):
            assert list(parallel_map(abs, [-1])) == [1]
