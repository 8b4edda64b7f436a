"""`whodid events -o OUT.sqlite`."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from commands import call, run

from whodid import WhodidError
from whodid.tasks.jobs.labelling import Labelling
from whodid.tasks.store.database import VERSION, reading

TEXTS = {"a.txt": "Ann fixed the pump.", "b.txt": "Bo sold the mill to Acme."}


@pytest.fixture(autouse=True)
def reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reports").mkdir()
    for name, text in TEXTS.items():
        Path("reports", name).write_text(text)


@pytest.fixture
def labelled(monkeypatch):
    """The texts of the sentences that are labelled from here on."""
    texts, label = [], Labelling.__call__

    def noting(self, sentences, *others):
        texts.extend(sentence.text for sentence in sentences)
        return label(self, sentences, *others)

    monkeypatch.setattr(Labelling, "__call__", noting)
    return texts


def update(*arguments, store="r.sqlite"):
    call("events", *(arguments or ["reports"]), "-o", store, "--threads", 1)


def select(query, store="r.sqlite"):
    with closing(sqlite3.connect(store)) as database:
        return database.execute(query).fetchall()


def names():
    return sorted(file.name for file in Path().iterdir())


def agents(store="r.sqlite"):
    """Those in the store, which must be sound and agree with its full-text index."""
    assert select("PRAGMA integrity_check", store) == [("ok",)]
    assert select("PRAGMA foreign_key_check", store) == []
    select("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)", store)
    return sorted(agent for (agent,) in select("SELECT agent FROM events", store))


def test_a_store_has_the_rows_of_the_table():
    update()
    update(store="r.jsonl")
    rows = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    with reading("r.sqlite") as store:
        stored = store.execute("SELECT * FROM events").fetchall()
    assert len(rows) == 2
    assert [{name: row[name] for name in rows[0]} for row in stored] == rows
    assert select("PRAGMA user_version") == [(VERSION,)]
    assert names() == ["r.jsonl", "r.sqlite", "reports"]


def test_spans_count_characters_in_the_sentence_without_its_markup():
    Path("page.html").write_text("<p>Hello. Zoë <b>sold</b> the mill to Bo &amp; Co.</p>", "utf-8")
    update("page.html")
    query = """SELECT cell, substr(sentence, spans.start + 1, spans."end" - spans.start),
        preposition
        FROM spans JOIN events USING (event_id) WHERE lemma = 'sell' ORDER BY number"""
    *first, (_, buyer, preposition) = select(query)
    assert first == [("event", "sold", None), ("agent", "Zoë", None), ("patient", "the mill", None)]
    assert (buyer.rstrip("."), preposition) == ("to Bo & Co", "to")


def test_a_second_run_labels_only_new_and_changed_files(labelled):
    update()
    labelled.clear()
    Path("reports/a.txt").write_text("Cy fixed the pump.")
    Path("reports/c.txt").write_text("Di painted the door.")
    update(Path("reports").absolute())
    assert labelled == ["Cy fixed the pump.", "Di painted the door."]
    assert agents() == ["Bo", "Cy", "Di"]
    assert select("SELECT rowid FROM search('Ann')") == []
    labelled.clear()
    update()
    assert (labelled, agents()) == ([], ["Bo", "Cy", "Di"])


def test_other_options_label_a_file_again(labelled):
    update("reports/a.txt")
    update("reports/a.txt", "reports/a.txt", "--links")
    assert labelled == [TEXTS["a.txt"]] * 2
    assert select("SELECT agent, verbnet IS NOT NULL FROM events") == [("Ann", 1)]


def test_a_file_that_is_renamed_or_emptied_leaves_no_old_rows():
    update()
    Path("reports/a.txt").rename("reports/z.txt")
    Path("reports/b.txt").write_text("")
    update()
    assert select("SELECT agent, file FROM events") == [("Ann", str(Path("reports/z.txt")))]


def test_a_deleted_file_keeps_its_rows_and_is_named(caplog):
    update()
    Path("reports/a.txt").unlink()
    with caplog.at_level("INFO", "whodid"):
        update()
    assert agents() == ["Ann", "Bo"]
    assert "1 file(s) that are no longer there" in caplog.text


def test_files_of_one_name_in_two_folders_are_both_kept(monkeypatch):
    shutil.copytree("reports", "other/reports")
    update()
    monkeypatch.chdir("other")
    update(store="../r.sqlite")
    assert agents("../r.sqlite") == ["Ann", "Ann", "Bo", "Bo"]


def test_a_labelled_file_is_replaced_as_one_input():
    for text in "Ann fixed the pump.", "Cy fixed the pump.":
        Path("reports/a.txt").write_text(text)
        call("label", "reports", "-o", "labelled.jsonl", "--threads", 1)
        update("labelled.jsonl")
    assert agents() == ["Bo", "Cy"]


def test_the_same_text_is_stored_once():
    for text in "Ann fixed the pump.", "Cy fixed the pump.", "Ann fixed the pump.":
        update("--text", text)
    assert agents() == ["Ann", "Cy"]


def test_a_store_may_lie_among_its_inputs():
    for _ in range(2):
        update(store="reports/r.sqlite")
    assert agents("reports/r.sqlite") == ["Ann", "Bo"]


def test_a_rejected_file_is_tried_again_and_does_not_fail_the_run():
    Path("reports/c.jsonl").write_text('{"words": 3}\n')
    for _ in range(2):
        update("reports", "--on-error", "skip")
        assert "c.jsonl" in Path("r.sqlite.rejects.jsonl").read_text()
    assert agents() == ["Ann", "Bo"]


def test_a_failed_first_run_leaves_no_store():
    Path("reports/c.jsonl").write_text('{"words": 3}\n')
    with pytest.raises(WhodidError):
        update()
    assert names() == ["reports"]


@pytest.mark.parametrize("is_database", [True, False])
def test_another_file_is_never_overwritten(is_database):
    if is_database:
        select("CREATE TABLE events (mine)")
    else:
        Path("r.sqlite").write_text("My notes")
    before = Path("r.sqlite").read_bytes()
    with pytest.raises(WhodidError, match="not a store of events"):
        update()
    assert Path("r.sqlite").read_bytes() == before


def test_a_later_version_is_refused():
    update()
    select(f"PRAGMA user_version = {VERSION + 1}")
    with pytest.raises(WhodidError, match="Upgrade whodid"):
        update()


def test_a_reader_does_not_see_half_an_update(monkeypatch):
    update()
    seen, label = [], Labelling.__call__

    def looking(self, *arguments):
        seen.append(select("SELECT agent FROM events"))
        return label(self, *arguments)

    monkeypatch.setattr(Labelling, "__call__", looking)
    Path("reports/a.txt").write_text("Cy fixed the pump.")
    update()
    assert seen == [[("Ann",), ("Bo",)]]


KILL = """
import os
from whodid.tasks.store.writing import Writer
def killed(self, file_id):
    self._store.execute("PRAGMA cache_size = 1")  # so that the changes reach the disk
    self._store.execute("INSERT INTO settings VALUES ('filler', zeroblob(1000000))")
    os._exit(9)
Writer.make_searchable = killed
"""
FULL_DISK = """
import os, resource
size = os.path.getsize("r.sqlite")
resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files as Unix does")
@pytest.mark.parametrize("mishap", [KILL, FULL_DISK], ids=["kill", "full disk"])
def test_a_mishap_leaves_the_store_as_it_was(mishap):
    update()
    Path("reports/a.txt").write_text("Cy fixed the pump. " * 300)
    run("events", "reports", "-o", "r.sqlite", "--threads", 1, prelude=mishap, succeeds=False)
    shutil.copy("r.sqlite", "alone.sqlite")  # without any log beside it
    assert agents("alone.sqlite") == ["Ann", "Bo"]
    update()
    assert agents() == ["Bo", *["Cy"] * 300]
