"""A project's file, the edits that it takes, and agreement between its annotators."""

import json
import resource
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest
from commands import run

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.errors import NotSavedError
from whodid.formats.project.database import VERSION, transaction
from whodid.runtime.paths import sqlite_uri
from whodid.tasks.agreement import agreement_of, kappa
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.errors import ConflictError
from whodid.tasks.workbench.importing import bring_in
from whodid.tasks.workbench.inventory import inventory_of
from whodid.tasks.workbench.labels import Save
from whodid.tasks.workbench.rewording import join_words, split_word
from whodid.tasks.workbench.sentences import search, set_removed
from whodid.text.sentences import one_sentence


def labelled(*arguments, **options):
    built = tuple(Argument(role, span=span) for role, span in arguments)
    return replace(
        one_sentence("old owls hunt mice"), frames=(Frame(Predicate(2), built, **options),)
    )


RIGHT = labelled(("ARG0", (0, 2)), ("ARG1", (3, 4)))
OTHER = labelled(("A0", (0, 2)), ("A2", (3, 4)))


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a.txt").write_text("old owls hunt mice\n\nBats sleep.\n\nBats sleep.")
    bring_in(tmp_path / "a ?#.whodid", [str(tmp_path / "a.txt")], Reading(), "ana")
    return tmp_path / "a ?#.whodid"


def save(bench, sentence, version=0, status="done", note=""):
    edit = Save(version=version, status=status, sentence=sentence, note=note)
    return bench.save(1, edit)["version"]


def test_files_come_in_once_and_a_models_frames_are_no_labels(project, tmp_path):
    whodid.write(whodid.label("Bats sleep. Owls hunt."), tmp_path / "b.jsonl")
    bring_in(project, [str(tmp_path / "a.txt"), str(tmp_path / "b.jsonl")], Reading(), "ana")
    assert [s.frames for s in whodid.read(project)] == [None] * 4


def test_only_what_is_done_and_undisputed_is_in_the_corpus(project):
    ana, bo = Workbench(project, "ana"), Workbench(project, "bo")
    save(ana, RIGHT, status="draft")
    assert (len(list(whodid.read(project))), ana.next()["id"]) == (2, 1)
    save(ana, RIGHT, version=1)
    assert next(whodid.read(project)).frames == RIGHT.frames
    assert (bo.next()["id"], bo.next(again=True)["sentence"]["frames"]) == (2, [])
    save(bo, OTHER)
    assert (len(list(whodid.read(project))), ana.disagreements()["count"]) == (2, 1)
    (pair,) = json.loads(run("agree", project, "--json").stdout)["pairs"]
    assert (pair["annotators"], pair["arguments"]["f1"]) == (["ana", "bo"], 50)
    ana.save(1, Save(version=0, status="done", sentence=OTHER, basis=3), settling=True)
    assert next(whodid.read(project)).frames == OTHER.frames
    assert json.loads(run("check", project, "--json").stdout)["arguments"] == 2
    save(ana, labelled(), version=2)
    assert ana.disagreements()["sentences"][0]["status"] == "draft"


def test_a_stale_or_garbled_edit_is_refused(project):
    bench = Workbench(project, "ana")
    save(bench, RIGHT, note="100% '; --")
    with pytest.raises(ConflictError):
        save(bench, OTHER)
    with pytest.raises(whodid.WhodidError, match="do not spell"):
        save(bench, Sentence(("other",)), version=1)
    assert [hit["id"] for hit in search(project, "ana", "% ';", "", 0)] == [1]
    assert next(whodid.read(project)).frames == RIGHT.frames


def test_a_disk_that_takes_no_more_gives_a_message_and_an_intact_project(project):
    bench, limits = Workbench(project, "ana"), resource.getrlimit(resource.RLIMIT_FSIZE)
    save(bench, RIGHT)
    resource.setrlimit(resource.RLIMIT_FSIZE, (project.stat().st_size, limits[1]))
    try:
        with pytest.raises(NotSavedError, match="Make room"):
            save(bench, OTHER, version=1, note="x" * 100_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert next(whodid.read(project)).frames == RIGHT.frames
    assert save(bench, OTHER, version=1) == 2


def test_another_file_or_a_later_format_is_refused_untouched(project, tmp_path):
    (other := tmp_path / "b.whodid").write_text("Owls hunt mice, and this is no database at all.")
    with pytest.raises(whodid.WhodidError, match="not a whodid project"):
        bring_in(other, [], Reading(), "ana")
    assert other.read_text().startswith("Owls")
    with closing(sqlite3.connect(project)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(whodid.WhodidError, match="format version 99"):
        list(whodid.read(project))


def test_splitting_and_joining_move_frames_offsets_and_glosses():
    given = replace(RIGHT, extra={"glosses": ["a", "b", "c", "d"]})
    split = split_word(given, 1, ["owl", "s"])
    assert (split.offsets[1:3], split.extra["glosses"][1:3]) == (((4, 7), (7, 8)), ["b", ""])
    assert [a.text for a in split.frames[0].arguments] == ["old owls", "mice"]
    assert join_words(split, (1, 3)) == given
    assert join_words(given, (0, 2)).words[0] == "old owls"
    with pytest.raises(whodid.WhodidError, match="do not spell"):
        split_word(given, 1, ["owl", "z"])


def test_kappa_is_cohens():
    metrics = pytest.importorskip("sklearn.metrics", reason="needs scikit-learn")
    one, other = "aabbbcacab", "abbbacccab"
    expected = metrics.cohen_kappa_score(list(one), list(other))
    assert kappa(Counter(zip(one, other, strict=True))) == pytest.approx(expected)
    assert kappa(Counter({("a", "a"): 3})) is None


def test_agreement_by_role_in_any_spelling_and_without_what_is_unknown():
    (pair,) = agreement_of([{"ana": RIGHT, "bo": OTHER}])
    assert pair["arguments"]["kappa"] == pytest.approx(7 / 11)
    assert {role: counts["f1"] for role, counts in pair["roles"].items()} == {
        "ARG0": 100,
        "ARG1": 0,
        "ARG2": 0,
    }
    (pair,) = agreement_of([{"ana": RIGHT, "bo": labelled(("ARG0", (0, 2)), partial=True)}])
    assert (pair["arguments"]["f1"], pair["predicates"]["kappa"]) == (100, 1)


def test_a_head_alone_matches_the_span_round_it_and_two_spans_must_be_the_same():
    head = replace(RIGHT, frames=(Frame(Predicate(2), (Argument("ARG0", head=1),)),))
    shorter = labelled(("ARG0", (1, 2)))
    (pair,) = agreement_of(
        [{"a": labelled(("ARG0", (0, 2))), "b": other} for other in (head, shorter)]
    )
    assert pair["arguments"]["f1"] == 50


def test_a_corpus_comes_in_once_and_another_project_keeps_its_own_labels(project, tmp_path):
    whodid.write([RIGHT], corpus := str(tmp_path / "right.jsonl"))
    bring_in(other := tmp_path / "b.whodid", [corpus], Reading(), "ana")
    bring_in(other, [corpus, str(tmp_path / "a.txt")], Reading(), "bo")
    save(Workbench(project, "ana"), OTHER)
    bring_in(project, [str(other)], Reading(), "ana")
    (disputed,) = Workbench(project, "ana").disagreements()["sentences"]
    assert [side["annotator"] for side in disputed["sides"]] == ["ana", "b: ana"]


def test_a_save_that_is_sent_twice_is_stored_once(project):
    bench = Workbench(project, "ana")
    assert save(bench, RIGHT) == save(bench, RIGHT) == 1


def test_a_removed_sentence_is_left_out_until_it_is_restored_with_its_labels(project, tmp_path):
    bench = Workbench(project, "ana")
    save(bench, RIGHT)
    set_removed(project, 1, is_removed=True)
    set_removed(project, 2, is_removed=True)
    bring_in(project, [str(tmp_path / "a.txt")], Reading("text"), "ana")
    assert [s.text for s in whodid.read(project)] == ["Bats sleep."]
    assert (bench.state()["total"], bench.state()["done"], bench.next()["id"]) == (1, 0, 3)
    assert [row["id"] for row in search(project, "ana", "", "removed", 0)] == [1, 2]
    set_removed(project, 1, is_removed=False)
    assert next(whodid.read(project)).frames == RIGHT.frames
    assert bench.sentence(1)["after"] == 3


def test_a_project_on_a_windows_share_opens(project):
    assert sqlite_uri(PureWindowsPath(r"C:\my notes\a.whodid")) == "file:///C:/my%20notes/a.whodid"
    assert sqlite_uri(PureWindowsPath(r"\\host\share\a.whodid")) == "file:////host/share/a.whodid"
    as_share = PureWindowsPath(f"/{project}")  # here, two slashes name the same file as one
    with closing(sqlite3.connect(f"{sqlite_uri(as_share)}?mode=ro", uri=True)) as db:
        assert db.execute("SELECT count(*) FROM sentences").fetchone() == (3,)


def test_a_project_of_format_1_is_read_untouched_and_migrated_whole(tmp_path):
    """The dump is of a project that whodid 0.2.0 saved."""
    with closing(sqlite3.connect(project := tmp_path / "old.whodid")) as db:
        db.executescript(Path(__file__).with_name("project-format-1.sql").read_text("utf-8"))
        tables = "sentences", "labels", "rounds", "model"
        rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    content, corpus = project.read_bytes(), list(whodid.read(project))
    assert (corpus[0].frames, corpus[0].extra) == (RIGHT.frames, {"note": "sure?"})
    assert project.read_bytes() == content
    Workbench(project, "ana")
    with transaction(project) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)
        assert [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables] == rows
    assert list(whodid.read(project)) == corpus
    inventory = inventory_of(project)
    assert inventory["roles"][0] == {"name": "Hunter", "meaning": "who hunts", "key": "1"}
    assert inventory["rolesets"][0]["id"] == "hunt.01"
