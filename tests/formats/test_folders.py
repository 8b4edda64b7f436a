"""A folder of mixed documents, with the usual litter and some damage."""

import json
import os
import random
from pathlib import Path

import openpyxl
import pytest
from commands import call

import whodid
from whodid.runtime import progress
from whodid.runtime.omissions import summing_omissions

DOCUMENTS = {
    "a.txt": b"The barge left.\n\nIt sank.",
    "b/c.html": b"<p>\nDivers found it.</p>",
    "b/d.csv": b"text\nA crane raised it.\n",
    "b/notes": b"Nobody was hurt.",
}
LITTER = {
    "a.txt~": DOCUMENTS["a.txt"],
    "a.txt.bak": DOCUMENTS["a.txt"],
    "b/~$book.xlsx": b"\x05Owner" + b" " * 50,
    "b/Desktop.ini": "[.ShellClassInfo]\n".encode("utf-16"),
    "Thumbs.db": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "__MACOSX/._a.txt": b"\0\5\x16\7",
    ".git/config": b"[core]",
    "photo.JPG": b"\xff\xd8\xff\xe0\0\x10JFIF",
    "scan": b"\x89PNG\r\n\x1a\n",
    "b/blob.dat": random.Random(0).randbytes(5000),
    "b/c_files/app.js": b"alert('It ran.')",
    "talk.srt": b"1\n00:00:01,000 --> 00:00:02,000\nIt left, caf\xe9.\n",
}
EXPECTED = [
    ("The barge left.", "in/a.txt", "in/a.txt", 1),
    ("It sank.", "in/a.txt", "in/a.txt", 3),
    ("Divers found it.", "in/b/c.html", "in/b/c.html", 2),
    ("A crane raised it.", "in/b/d.csv:1", "in/b/d.csv", 2),
    ("Nobody was hurt.", "in/b/notes", "in/b/notes", 1),
]


def save(files):
    for name, data in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(data)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(path):
    return [
        (s.text, Path(s.document).as_posix(), Path(s.place.file).as_posix(), s.place.line)
        for s in whodid.read(path)
    ]


def test_litter_is_passed_over_and_counted_once(caplog):
    save(DOCUMENTS | LITTER)
    assert found("in") == EXPECTED
    (message,) = caplog.messages
    assert set(message.removeprefix("Left out: ").removesuffix(".").split("; ")) == {
        "backups and temporary files (3)",
        "system files (3)",
        "hidden files and folders (1)",
        "images (2)",
        "binary files (1)",
        "program files (1)",
        "SRT files (1)",
    }
    caplog.clear()
    with summing_omissions():
        call("convert", "in", "-o", "out.jsonl", "--threads", 1)
    assert caplog.messages == [message]
    assert found("out.jsonl") == EXPECTED


def test_a_file_that_is_named_is_never_passed_over():
    save(LITTER)
    assert next(whodid.read("in/a.txt~")).text == "The barge left."
    with pytest.raises(whodid.WhodidError, match=r"an image, which whodid does not read.*OCR"):
        whodid.read("in/photo.JPG")
    with pytest.raises(whodid.WhodidError, match=r"no files that whodid reads, but only.*images"):
        whodid.read("in")


def test_with_a_format_any_text_is_read():
    save({"a.xml": b"<a>It left.</a>", "b.png": LITTER["scan"]})
    assert {Path(s.place.file).name for s in whodid.read("in", "text")} == {"a.xml"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_in_a_folder_is_not_waited_for():
    save(DOCUMENTS)
    os.mkfifo("in/feed.txt")
    assert found("in") == EXPECTED


def test_litter_is_not_replaced_by_an_output():
    save(DOCUMENTS | LITTER)
    with pytest.raises(whodid.WhodidError, match="also an input"):
        call("convert", "in", "-o", "in/a.txt.bak", "--to", "jsonl", "--threads", 1)


@pytest.mark.parametrize("ending", ["docx", "odt", "xlsx", "ods", "xls", "pdf", "parquet", "txt"])
def test_a_damaged_file_follows_on_error(ending):
    save(DOCUMENTS | {f"b/broken.{ending}": b"PK\3\4" + bytes(100)})
    with pytest.raises(whodid.WhodidError, match=f"broken.{ending}"):
        call("convert", "in", "-o", "out.jsonl", "--threads", 1)
    call("convert", "in", "-o", "out.jsonl", "--threads", 1, "--on-error", "skip")
    assert found("out.jsonl") == EXPECTED
    (reject,) = map(json.loads, Path("out.jsonl.rejects.jsonl").read_text().splitlines())
    assert Path(reject["file"]).name == f"broken.{ending}"


def test_progress_says_how_far_into_which_file_the_run_is():
    save({"long.txt": b"The barge left the quay.\n\n" * 1000})
    shown = []

    def display(items, description, total, status):
        for item in items:
            shown.append(status(item))
            yield item

    token = progress.display.set(display)
    try:
        call("convert", "in", "-o", "out.jsonl", "--threads", 1)
    finally:
        progress.display.reset(token)
    assert len(shown) > 2
    assert shown[-1].startswith("6,000 words")
    assert shown[-1].endswith("long.txt:1999")


def test_rows_with_one_id_differ_by_their_file_and_excel_keeps_the_id_as_text():
    save(dict.fromkeys(("a.csv", "b.csv"), b"id,text\n-7a,The crew repaired the pump.\n"))
    call("events", "in", "-o", "out.xlsx", "--threads", 1)
    names, *rows = openpyxl.load_workbook("out.xlsx").active.values
    places = [(row[names.index("document")], Path(row[names.index("file")]).name) for row in rows]
    assert places == [("-7a", "a.csv"), ("-7a", "b.csv")]
