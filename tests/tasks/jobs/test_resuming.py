"""Real kills and real failed writes: nothing old is lost, and resuming ends the job."""

import signal
from pathlib import Path

import pytest
import toy
import toy_phrases
from commands import run

import whodid
from whodid.learn.adagrad import Optimizer
from whodid.runtime import checkpoints
from whodid.runtime.resuming import kept_beside

pytest.importorskip("resource", reason="needs POSIX signals and limits")


def killed_at(module, owner, name, call):
    """A prelude that sends SIGKILL just before that call of the method."""
    return f"""
import itertools, os, {module}
owner, calls = {module}.{owner}, itertools.count(1)
real = owner.{name}
def dying(*arguments, **options):
    if next(calls) == {call}:
        os.kill(os.getpid(), {signal.SIGKILL})
    return real(*arguments, **options)
owner.{name} = dying
"""


def disk_of(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


MIDWAY = killed_at("whodid.tasks.jobs.journal", "Journal", "note", 4)
# An epoch of so small a corpus may be too quick to be worth a checkpoint.
IN_TRAINING = killed_at("whodid.learn.adagrad", "Optimizer", "run_epoch", 12) + (
    "import whodid.runtime.checkpoints as checkpoints; checkpoints._WORK_PER_SAVE = 0"
)
COUNTING = """
import atexit, sys
from whodid.tasks.jobs.labelling import Labelling
real, sizes = Labelling.__call__, []
Labelling.__call__ = lambda self, batch: sizes.append(len(batch)) or real(self, batch)
atexit.register(lambda: print(sum(sizes)))
"""


@pytest.fixture
def labelling(here, model):
    return "label", "in.conllu", "-m", model, "--threads", 1, "-o"


@pytest.mark.parametrize("output", ["out.jsonl.gz", "out.conll12"])
def test_a_killed_labelling_goes_on_to_the_same_bytes(here, labelling, output):
    run(*labelling, f"whole-{output}")
    Path(output).write_text("old")
    run(*labelling, output, prelude=MIDWAY, succeeds=False)
    assert Path(output).read_text() == "old"
    with Path(f"{output}.resume/shards.journal").open("ab") as journal:
        journal.write(b"0123abcd a torn li")

    done = run(*labelling, output, prelude=COUNTING)
    assert "Resuming" in done.stderr
    assert 0 < int(done.stdout) < 700  # of the 1,200 sentences
    assert Path(output).read_bytes() == Path(f"whole-{output}").read_bytes()
    assert {path.name for path in here.iterdir()} == {"in.conllu", output, f"whole-{output}"}


def test_a_full_disk_keeps_the_old_output_and_the_work(labelling):
    run(*labelling, "whole.jsonl")
    Path("out.jsonl").write_text("old")
    done = run(*labelling, "out.jsonl", prelude=disk_of(400_000), succeeds=False)
    assert "out.jsonl: cannot be written" in done.stderr
    assert Path("out.jsonl").read_text() == "old"
    assert int(run(*labelling, "out.jsonl", prelude=COUNTING).stdout) < 1000
    assert Path("out.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()


def test_a_changed_input_model_or_setting_is_refused(labelling, sentences):
    run(*labelling, "out.jsonl", prelude=MIDWAY, succeeds=False)
    whodid.train(sentences[:30], use="none", epochs=1).save("other")
    for change, name in (["--spans", "none"], "settings"), (["-m", "other"], "model"):
        assert f"its {name} changed" in run(*labelling, "out.jsonl", *change, succeeds=False).stderr
    upgrade = (
        "import whodid.tasks.jobs.labelling as m; real = m.version\n"
        "m.version = lambda name: '99' if name == 'onnxruntime' else real(name)"
    )
    upgraded = run(*labelling, "out.jsonl", prelude=upgrade, succeeds=False)
    assert "its version of onnxruntime changed" in upgraded.stderr
    whodid.write(sentences[:-1], "in.conllu")
    assert "its input changed" in run(*labelling, "out.jsonl", succeeds=False).stderr
    assert int(run(*labelling, "out.jsonl", "--restart", prelude=COUNTING).stdout) == 1199


def test_a_pipe_resumes_if_it_brings_the_same_text(here, model):
    text = Path("in.conllu").read_text()
    command = "label", "-m", model, "--threads", 1, "-o", "out.jsonl"
    run(*command, input=text, prelude=MIDWAY, succeeds=False)
    other = text.replace("owl", "emu", 1)
    assert "its input changed" in run(*command, input=other, succeeds=False).stderr
    assert int(run(*command, input=text, prelude=COUNTING).stdout) < 700


def test_mending_a_bad_record_does_not_cost_the_run(labelling):
    good = Path("in.conllu").read_text()
    Path("in.conllu").write_text(good + "oops\n")
    long_run = "import whodid.tasks.jobs.labelling as m; m._SECONDS_WORTH_KEEPING = 0"
    run(*labelling, "out.jsonl", prelude=long_run, succeeds=False)
    Path("in.conllu").write_text(good)
    assert int(run(*labelling, "out.jsonl", prelude=COUNTING).stdout) < 300


def test_two_runs_cannot_share_an_output(labelling):
    with kept_beside("out.jsonl", restart=False):
        assert "another run" in run(*labelling, "out.jsonl", succeeds=False).stderr


@pytest.fixture
def training(here, sentences):
    """The command, with an older model at its output, and the model that it should end with."""
    whodid.write(sentences[:100], "train.jsonl")
    whodid.train(sentences[:20], epochs=1).save("m")
    whodid.train("train.jsonl", epochs=4).save("whole")
    return "train", "train.jsonl", "--epochs", 4, "-o", "m"


def manifest(folder):
    whodid.load(folder).save("copy")
    return Path("copy/manifest.json").read_text()


@pytest.mark.parametrize(
    "mishap",
    [
        IN_TRAINING,
        killed_at("pathlib", "Path", "write_bytes", 3),
        killed_at("pathlib", "Path", "rename", 2),
        disk_of(20_000),
    ],
    ids=["training", "saving", "between renames", "full disk"],
)
def test_the_old_model_survives_and_training_goes_on(here, training, mishap):
    old = manifest("m")
    run(*training, prelude=mishap, succeeds=False)
    assert manifest("m") == old
    done = run(*training)
    assert ("Resuming" in done.stderr) == ("kill" in mishap)
    assert manifest("m") == manifest("whole") != old
    assert not [path for path in here.iterdir() if path.name.startswith((".", "m."))]


def test_training_refuses_to_resume_with_other_data_or_settings(training, sentences):
    mishap = IN_TRAINING
    run(*training, prelude=mishap, succeeds=False)
    assert "its settings changed" in run(*training, "--seed", 1, succeeds=False).stderr
    whodid.write(sentences[1:101], "train.jsonl")
    assert "its input changed" in run(*training, succeeds=False).stderr
    run(*training, "--restart")


@pytest.mark.parametrize(
    "options",
    [
        {"syntax": "joint", "dev": toy.corpus(30, seed=2)},
        {"syntax": "supervised", "use": "none"},
        {"syntax": "dmv+c"},
        {"syntax": "constituents", "classifier": "subset-tree", "inference": "rerank"},
    ],
    ids=lambda options: options["syntax"],
)
def test_training_that_is_interrupted_again_and_again_ends_the_same(here, monkeypatch, options):
    corpus = (toy_phrases if options["syntax"] == "constituents" else toy).corpus(40)
    real, epochs, budget = Optimizer.run_epoch, 0, float("inf")

    def counted(self, description):
        nonlocal epochs
        if epochs >= budget:
            raise KeyboardInterrupt
        epochs += 1
        real(self, description)

    monkeypatch.setattr(Optimizer, "run_epoch", counted)
    monkeypatch.setattr(checkpoints, "_WORK_PER_SAVE", 0)
    whodid.train(corpus, **options).save("whole")
    needed, epochs = epochs, 0
    for budget in needed // 3, needed - 2:  # noqa: B007 (`counted` reads it)
        with pytest.raises(KeyboardInterrupt):
            whodid.train(corpus, checkpoints="kept", **options)
    budget = float("inf")
    whodid.train(corpus, checkpoints="kept", **options).save("m")
    assert epochs == needed  # none was run twice
    assert manifest("m") == manifest("whole")
