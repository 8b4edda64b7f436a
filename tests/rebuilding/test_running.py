"""Stages run in order, are skipped when they are up to date, and resume after a failure."""

import pytest
from rebuild.running import MODEL, Build, Stage
from stage_work import append_word


def stages(first="one", **more):
    return [
        Stage("first", append_word, word=first),
        Stage("second", append_word, "first", word="two", **more),
        Stage("apart", append_word, word="three"),
    ]


def words(folder, stage):
    return (folder / stage / "words.txt").read_text().split()


def test_a_stage_runs_once_after_those_that_it_needs(tmp_path):
    for _ in range(2):
        Build(stages(), tmp_path, {}).run(["second"], 2)
    assert words(tmp_path, "second") == ["one", "two"]
    assert not (tmp_path / "apart").exists()


def test_new_settings_or_files_outdate_a_stage_and_those_after_it(tmp_path):
    (file := tmp_path / "input.txt").write_text("before")
    Build(stages(reads=[file]), tmp_path, {}).run(["second", "apart"], 2)
    changed = Build(stages("uno", reads=[file]), tmp_path, {})
    assert [changed.is_done(name) for name in ("first", "second", "apart")] == [False, False, True]
    changed.run(["second"], 1)
    assert words(tmp_path, "second") == ["uno", "two"]
    file.write_text("after")
    reread = Build(stages("uno", reads=[file]), tmp_path, {})
    assert (reread.is_done("first"), reread.is_done("second")) == (True, False)


def test_a_stage_that_failed_finds_its_work_again(tmp_path):
    build = Build(stages(fails_once=True), tmp_path, {})
    with pytest.raises(InterruptedError):
        build.run(["second"], 1)
    assert not build.is_done("second")
    build.run(["second"], 1)
    assert words(tmp_path, "second") == ["one", "two", "one", "two"]
    assert words(tmp_path, "first") == ["one"]


def test_a_model_that_is_taken_needs_no_earlier_stage(tmp_path):
    (model := tmp_path / "given").mkdir()
    (model / "weights").write_text("1")
    Build(stages(), tmp_path, {"second": model}).run(["second"], 1)
    assert (tmp_path / "second" / MODEL / "weights").read_text() == "1"
    assert not (tmp_path / "first").exists()
