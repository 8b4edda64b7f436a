"""`project` and `align` on the command line."""

import json
import shlex

import pytest
from typer.testing import CliRunner

import whodid
from whodid.cli import app


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def folder(saved, tmp_path, monkeypatch):
    saved("en.txt", "She bought a book yesterday .\n")
    saved("fi.txt", "Hän osti eilen kirjan .\n")
    saved("links.txt", "0-0 1-1 3-3 4-2 5-4\n")
    monkeypatch.chdir(tmp_path)


def test_project_then_align(tmp_path):
    run("project en.txt fi.txt --alignments links.txt -o fi.jsonl")
    (found,) = whodid.read("fi.jsonl")
    assert [(a.role, a.start, a.end) for a in found.frames[0].arguments] == [
        ("ARG0", 0, 3),
        ("ARGM-TMP", 9, 14),
        ("ARG1", 15, 21),
    ]
    assert (found.partial, found.frames[0].partial, found.frames[0].no_role) == (True, True, (1, 4))

    align = "align en.txt fi.jsonl --english --alignments links.txt"
    assert run(align).startswith("Frame similarity 1.000")
    assert json.loads(run(f"{align} --json"))["pairs"] == [json.loads(run(f"{align} --to jsonl"))]
    run(f"{align} -o page.html")
    assert "Pair 1: frame similarity 1.00" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("project en.txt fi.txt --alignments en.txt -o old.jsonl", "en.txt:1: 'She' is not a link"),
        ("project en.txt fi.txt -o fi.conllu", "only JSON Lines"),
        ("project - - -o old.jsonl", "only once"),
        ("align en.txt fi.txt -o old.jsonl", "source is not labelled"),
        ("align en.txt fi.txt --english -m model", "one or the other"),
        ("align en.txt fi.txt --json --to html", "one or the other"),
    ],
)
def test_a_refusal_loses_nothing(saved, command, cause):
    old = saved("old.jsonl", "kept")
    with pytest.raises(whodid.WhodidError, match=cause):
        run(command)
    assert old.read_text() == "kept"
