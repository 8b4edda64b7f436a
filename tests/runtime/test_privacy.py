"""No output replaces a project, and what lies beside an output is as private as the output."""

import stat
import sys
from pathlib import Path

import pytest
from commands import call

import whodid
from whodid.formats.project.database import transaction
from whodid.runtime.resuming import kept_beside
from whodid.tasks.jobs.journal import Journal
from whodid.tasks.jobs.shards import Done, Shard

has_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("The tide turned.\n")


def is_private(path):
    return not stat.S_IMODE(Path(path).stat().st_mode) & 0o077


@pytest.mark.parametrize("name", ["tales.whodid", "backup.jsonl"])
def test_a_project_is_never_replaced_whatever_its_name(name):
    with transaction(name, creates=True):
        pass
    before = Path(name).read_bytes()
    with pytest.raises(whodid.WhodidError, match="this is a project"):
        call("label", "a.txt", "-o", name, "--to", "jsonl")
    with pytest.raises(whodid.WhodidError, match="this is a project"):
        whodid.write(whodid.read("a.txt"), name, "jsonl")
    with pytest.raises(whodid.WhodidError, match="this is a project"):
        whodid.write_paths([], name)
    assert Path(name).read_bytes() == before


@has_modes
def test_the_progress_of_a_run_is_private():
    Path("out.jsonl.resume").mkdir(0o755)
    with kept_beside("out.jsonl", restart=False) as progress:
        progress.claim({"input": "a"})
        journal = Journal(progress)
        list(journal.recalled([Shard([])]))
        journal.note(Done(changes="[]"))
        kept = [progress.folder, *progress.folder.iterdir()]
        assert len(kept) == 4
        assert all(map(is_private, kept))


@has_modes
def test_rejects_are_as_private_as_their_output():
    Path("a.jsonl").write_text('{"words": ["ok"]}\n{"secret\n')
    Path("out.jsonl").touch(0o600)
    call("convert", "a.jsonl", "-o", "out.jsonl", "--on-error", "skip", "--threads", 1)
    assert "secret" in Path("out.jsonl.rejects.jsonl").read_text()
    assert is_private("out.jsonl")
    assert is_private("out.jsonl.rejects.jsonl")
